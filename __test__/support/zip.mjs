// Just enough of the ZIP format to make packages that are damaged or hostile.
import { crc32, deflateRawSync } from 'node:zlib'

/** `files` maps a name to its text or bytes. */
export function zip(files) {
  const [entries, directory] = [[], []]
  let offset = 0
  for (const [name, content] of Object.entries(files)) {
    const [bytes, path] = [Buffer.from(content), Buffer.from(name)]
    const packed = deflateRawSync(bytes, { level: 1 })
    const facts = Buffer.alloc(26)
    facts.writeUInt16LE(20, 0)
    facts.writeUInt16LE(8, 4)
    facts.writeUInt32LE(crc32(bytes), 10)
    facts.writeUInt32LE(packed.length, 14)
    facts.writeUInt32LE(bytes.length, 18)
    facts.writeUInt16LE(path.length, 22)
    const place = Buffer.alloc(14)
    place.writeUInt32LE(offset, 10)
    entries.push(Buffer.from('PK\x03\x04'), facts, path, packed)
    directory.push(Buffer.from('PK\x01\x02\x14\x00'), facts, place, path)
    offset += 30 + path.length + packed.length
  }
  const end = Buffer.alloc(22)
  end.write('PK\x05\x06')
  for (const at of [8, 10]) end.writeUInt16LE(Object.keys(files).length, at)
  end.writeUInt32LE(Buffer.concat(directory).length, 12)
  end.writeUInt32LE(offset, 16)
  return Buffer.concat([...entries, ...directory, end])
}

/** A Word file whose body is this XML. */
export const docx = (body, more = {}) =>
  zip({
    '[Content_Types].xml': '<Types/>',
    'word/document.xml': `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>${body}</w:body></w:document>`,
    ...more,
  })

export const paragraph = (text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`
