import { main } from './program.js'

main(process.argv.slice(2))
