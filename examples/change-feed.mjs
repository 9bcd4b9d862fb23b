// Keeps an index in step with a site, embedding only the chunks that changed. Run it on a schedule.
//
//   node examples/change-feed.mjs manifest.json index.json
import fs from 'node:fs'
import { exportStream, sync } from 'cyte'

const [manifest, indexFile] = process.argv.slice(2)

// A JSON file plays the index here. With a vector database, `upsert` is where you would embed.
const index = fs.existsSync(indexFile) ? JSON.parse(fs.readFileSync(indexFile, 'utf8')) : { chunks: {} }
const counts = { upsert: 0, delete: 0 }

const run = await sync(manifest)

// Asking since the last run that was applied, not the last that was made, loses nothing to a crash.
for await (const change of exportStream(run.run_id, { chunks: true, since: index.appliedRun })) {
  if (change.op === 'upsert') {
    index.chunks[change.id] = { url: change.canonical_url, headings: change.heading_path, text: change.text }
  } else {
    delete index.chunks[change.id]
  }
  counts[change.op]++
}

index.appliedRun = run.run_id
fs.writeFileSync(`${indexFile}.new`, JSON.stringify(index, null, 2))
fs.renameSync(`${indexFile}.new`, indexFile)
console.log(
  `${counts.upsert} upserted, ${counts.delete} deleted, ${Object.keys(index.chunks).length} in the index`,
)
