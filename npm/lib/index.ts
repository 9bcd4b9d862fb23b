// The public API. index.d.ts is made from these modules' declarations, by `npm run generate`.
export * from './control.js'
export * from './crawl.js'
export * from './error.js'
export * from './extract.js'
export * from './extract-html.js'
export * from './okf.js'
export * from './search.js'
export * from './sync.js'
