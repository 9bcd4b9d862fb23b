/** What follows an address's `#`, unless it is a hash route, which names a page. */
export function fragmentOf(address: string): string | undefined {
  return /#(?!!?\/)([^#]+)$/.exec(address.trim())?.[1]
}
