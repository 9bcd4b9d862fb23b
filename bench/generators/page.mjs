// One rich page. Tabs, admonitions and code options have no common syntax, so each generator spells them.
const FENCE = '```'

export const fence = (info, code) => `${FENCE}${info}\n${code}\n${FENCE}`

/** GitHub-flavoured Markdown as cyte writes it: the form that every generator's page must come back in. */
export const plain = {
  title: (text) => `# ${text}`,
  tabs: (tabs) => tabs.map(([label, body]) => `**${label}**\n\n${body}`).join('\n\n'),
  admonition: (kind, body) => `> **${kind}**\n>\n> ${body}`,
  titled: (lang, title, code) => `${title}\n\n${fence(lang, code)}`,
  numbered: fence,
  diff: (_, lines) => fence('diff', lines.join('\n')),
  mermaid: (source) => fence('mermaid', source),
  icon: (isTick) => (isTick ? '✓' : '✗'),
}

export const page = ({
  title,
  tabs,
  admonition,
  titled,
  numbered,
  diff,
  mermaid,
  icon,
}) => `${title('Renewing leases')}

A worker holds each job under a **lease**, which it renews with \`renew()\` until the job is done.[^1]

## Install

${tabs([
  ['npm', fence('bash', 'npm install larkspur')],
  ['Cargo', fence('bash', 'cargo add larkspur')],
])}

${admonition('Warning', 'Never restart the server during an export.')}

${admonition('Tip', 'Shorter leases notice a dead worker sooner.')}

## Configure

${titled('js', 'larkspur.config.js', "export default {\n  lease: 30,\n\n  queue: 'exports',\n}")}

${numbered('python', 'def renew(job):\n    if job.lease < 10:\n        job.extend(seconds=120)')}

${diff('js', [' const options = {', "-  mode: 'lock',", "+  mode: 'lease',", ' }'])}

## Plans

| Feature | Starter | Team |
| --- | --- | --- |
| Scheduled jobs | ${icon(true)} | ${icon(true)} |
| Audit log | ${icon(false)} | ${icon(true)} |

## Timing

A lease of $t_0$ seconds survives a drift of $\\epsilon$:

$$
T = \\frac{t_0}{1 + \\epsilon}
$$

${mermaid('graph LR\n  queue --> worker')}

1. Take a job.
2. Renew its lease.

[^1]: The default lease lasts thirty seconds.
`
