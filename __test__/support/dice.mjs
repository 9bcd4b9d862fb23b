/** Random choices that are the same for the same seed. */
export function dice(seed) {
  let state = 1 + seed * 7919
  const below = (n) => {
    state = (state * 48271) % 2147483647
    return state % n
  }
  return { below, oneIn: (n) => below(n) === 0, pick: (list) => list[below(list.length)] }
}
