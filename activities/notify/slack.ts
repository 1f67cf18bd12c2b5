import type { Account } from '../../text/index.js';

// Slack's limits on a header and on a section. Each section takes two of its 50 blocks.
const MOST_SECTIONS = 22;
const HEADER_LENGTH = 150;
const SECTION_LENGTH = 3000;

/** Escapes first and cuts second, so that the limit holds and no entity is cut in half. */
function fit(text: string, maxLength: number): string {
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return escaped.length <= maxLength
    ? escaped
    : `${escaped.slice(0, maxLength - 1).replace(/&\w*$|[\ud800-\udbff]$/, '')}…`;
}

/** Whatever a person or an agent wrote goes as plain text, so it can neither format, link nor mention. */
export function slackMessage({ title, sections, choices }: Account, footer: string, url?: string): object {
  const plain = (text: string, maxLength = SECTION_LENGTH): object => ({
    type: 'plain_text',
    text: fit(text, maxLength),
    emoji: false,
  });
  const commands = choices.map(({ effect, command }) => `${effect}: ${command}`);
  return {
    text: fit(title, SECTION_LENGTH),
    mrkdwn: false,
    blocks: [
      { type: 'header', text: plain(title, HEADER_LENGTH) },
      // Not a button, which would have Slack call an app that an incoming webhook need not have.
      ...(url
        ? [{ type: 'section', text: { type: 'mrkdwn', text: `<${fit(url, SECTION_LENGTH)}|Open the task>` } }]
        : []),
      ...[
        ...sections.slice(0, MOST_SECTIONS),
        ...(commands.length > 0 ? [{ heading: 'Choices', items: commands }] : []),
      ].flatMap(({ heading, items }) => [
        { type: 'section', text: { type: 'mrkdwn', text: `*${heading}*` } },
        { type: 'section', text: plain(items.join('\n')) },
      ]),
      { type: 'context', elements: [plain(footer)] },
    ],
  };
}
