// The estimate beside a real tokenizer, on texts that its table was not fitted to.
import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import { test } from 'node:test'
import { estimateTokens } from 'cyte'
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base'

const source = (file) => fs.readFileSync(new URL(`../${file}`, import.meta.url), 'utf8')
const lines = (length, line) => Array.from({ length }, (_, n) => line(n)).join('\n')
const TOPICS = [
  'getting-started',
  'authentication',
  'rate-limits',
  'webhooks',
  'errors',
  'pagination',
  'sdk/python',
]

const TEXTS = {
  'English prose': `The harbour was quiet when the first boats came back, and nobody on the quay could say why the
catch had been so poor. Some blamed the warm spring; others remembered their grandparents speaking of a year
when the herring simply went elsewhere. By evening the council had agreed to ask the university for advice.`,
  German: `Als die ersten Boote zurückkamen, war es im Hafen still, und niemand konnte erklären, warum der Fang so
schlecht ausgefallen war. Einige gaben dem warmen Frühling die Schuld, andere erinnerten sich an die Erzählungen
ihrer Großeltern. Am Abend beschloss der Gemeinderat, die Universität um Rat zu bitten.`,
  Chinese: `第一批渔船回港的时候，码头上很安静，谁也说不清今年的收成为什么这么差。有人认为是春天太暖和，也有人想起祖父母讲过的往事。\
到了傍晚，镇政府决定向大学的研究人员请教，并且要求每一位船长记录出海的时间、水温和捕捞的地点，以便明年进行比较。`,
  Japanese: `最初の船が戻ってきたとき、港は静かで、なぜ今年の漁がこれほど少ないのか誰にも分かりませんでした。暖かい春のせいだと言う人もいれば、\
祖父母から聞いた昔の話を思い出す人もいました。夕方になって、町は大学の研究者に相談し、水温のデータを毎日記録することを決めました。`,
  Korean: `첫 배가 돌아왔을 때 항구는 조용했고, 올해 어획량이 왜 이렇게 적은지 아무도 설명하지 못했습니다. 어떤 사람들은 따뜻한 봄 때문이라고 했고, \
다른 사람들은 조부모에게 들은 이야기를 떠올렸습니다. 저녁이 되자 마을은 대학 연구자에게 조언을 구하기로 결정했습니다.`,
  Russian: `Когда вернулись первые лодки, в гавани было тихо, и никто не мог объяснить, почему улов оказался таким
плохим. Одни винили тёплую весну, другие вспоминали рассказы стариков. Вечером совет решил обратиться за помощью
в университет и попросил капитанов каждый день записывать температуру воды.`,
  Arabic: `عندما عادت القوارب الأولى كان الميناء هادئا، ولم يستطع أحد أن يفسر لماذا كان الصيد قليلا هذا العام. قال بعض الناس إن السبب هو
الربيع الدافئ، وتذكر آخرون حكايات أجدادهم. وفي المساء قرر المجلس أن يطلب المساعدة من الجامعة وأن يسجل درجة حرارة الماء كل يوم.`,
  Hindi: `जब पहली नावें लौटीं तो बंदरगाह शांत था, और कोई नहीं बता सका कि इस साल मछलियाँ इतनी कम क्यों मिलीं। कुछ लोगों ने गर्म मौसम को
कारण बताया, और कुछ को अपने दादा की कहानियाँ याद आईं। शाम को परिषद ने विश्वविद्यालय से सलाह लेने का निर्णय किया।`,
  Rust: source('src/markdown/split_points.rs'),
  TypeScript: source('npm/mcp/server.ts'),
  JSON: source('package.json'),
  links: lines(
    40,
    (n) => `- [${TOPICS[n % 7]}](https://docs.example.com/v${n % 3}/guides/${TOPICS[n % 7]}?page=${n}#usage)`,
  ),
  'a table of figures': lines(40, (n) => `| ${2001 + n} | ${(n * 731.37).toFixed(2)} | ${n ** 3} |`),
  hashes: lines(20, (n) => createHash('sha256').update(String(n)).digest('hex')),
}

for (const [kind, text] of Object.entries(TEXTS)) {
  test(`the token estimate is within 15% on ${kind}`, () => {
    const ratio = estimateTokens(text) / countTokens(text)
    assert.ok(Math.abs(ratio - 1) <= 0.15, `${ratio} times the real count`)
  })
}
