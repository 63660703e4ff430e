// Converts the plain HTML that src/injected/content.ts writes. In it, no table holds another.
import TurndownService from 'turndown';
import { displayUrl } from '../policy/masking.ts';
import { gridOf, type Table } from './tables.ts';

const oneLine = (text: string): string => text.replace(/\s*\n\s*/g, ' ').trim();
/** Each struck text node comes in a tag of its own. */
const withJoinedStrikes = (html: string): string => html.replace(/<\/del>( *)<del>/g, '$1');

/** Cells are converted before their table is, and are kept aside until it lays them out. */
function converter(onTable: (table: Table) => string): TurndownService {
  const texts = new WeakMap<Node, string>();
  const textOf = (node: Node | null): string => (node && texts.get(node)) ?? '';
  return new TurndownService({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-', hr: '---' })
    .addRule('cell', {
      filter: ['td', 'th', 'caption'],
      replacement(content, node) {
        texts.set(node, oneLine(content));
        return '';
      },
    })
    .addRule('struck', { filter: 'del', replacement: (content) => `~~${content}~~` })
    .addRule('row', { filter: ['tr', 'tbody'], replacement: () => '' })
    .addRule('table', {
      filter: 'table',
      replacement: (_, node) => onTable({ caption: textOf(node.querySelector('caption')), rows: gridOf(node, textOf) }),
    });
}

function printTable({ caption, rows }: Table): string {
  const [header, ...body] = rows;
  const lines = header ? [header, header.map(() => '---'), ...body] : [];
  const printed = lines.map((row) => `| ${row.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`);
  return `\n\n${caption}\n\n${printed.join('\n')}\n\n`;
}

export function toMarkdown(html: string): string {
  return converter(printTable)
    .addRule('image', { filter: 'img', replacement: (_, node) => `(image: ${node.getAttribute('alt')})` })
    .addRule('link', {
      filter: 'a',
      replacement(content, node) {
        const url = displayUrl(node.getAttribute('href') ?? '').replace(/[()]/g, '\\$&');
        return content.trim() ? `[${oneLine(content)}](${url})` : '';
      },
    })
    .turndown(withJoinedStrikes(html));
}

export function toTables(html: string): Table[] {
  const found: Table[] = [];
  const service = converter((table) => {
    if (table.rows.length > 0) found.push(table);
    return '';
  });
  service.escape = (text) => text;
  service.addRule('plain', {
    filter: (node) => !/^(TABLE|TBODY|TR|TD|TH|CAPTION|DEL)$/.test(node.nodeName),
    replacement: (content, node) =>
      node.getAttribute('alt') ?? (/^(A|B|I|CODE)$/.test(node.nodeName) ? content : `\n${content}\n`),
  });
  service.turndown(withJoinedStrikes(html));
  return found;
}
