// Writes the manual pages that the scorer is trained on, as gzipped lines of JSON.
// Usage: node bench/train/manuals.mjs FILE
import fs from 'node:fs'
import { gzipSync } from 'node:zlib'
import { manualPages } from '../extraction/manuals.mjs'

const PACKAGES =
  `ant-doc bash-doc courier-doc freetype2-doc git-doc gnuplot-doc graphviz-doc imagemagick-6-doc
  ntpsec-doc proftpd-doc sqlite3-doc swig-doc tomcat10-docs vim-doc`.split(/\s+/)
const PAGES_PER_PACKAGE = 20

const pages = PACKAGES.flatMap((name) => manualPages(name, PAGES_PER_PACKAGE))
fs.writeFileSync(process.argv[2], gzipSync(pages.map((page) => `${JSON.stringify(page)}\n`).join('')))
