import { type ChangedLine, printed } from '../../core/snapshot-lines.ts';
import { clip } from '../../core/text.ts';

const MAX_GONE_LINES = 5;
const REF = / \[ref=(\w+)\]/;
const BUSY =
  /\[busy\]|^progressbar|(…|\.\.\.)"?( \[.*)?$|^\w+:? "?(loading|saving|please wait|processing|加载中|请稍候)/i;

/** The lines that came and went since the last result. One that did both in that time is left out. */
export class ChangeLog {
  #added: ChangedLine[] = [];
  #removed: string[] = [];

  /** Whether anything has appeared, besides the line of the element with this label. */
  showsMoreThan(label: string | undefined): boolean {
    const own = label?.match(REF)?.[0];
    return this.#added.some(([, text]) => !own || !text.includes(own));
  }

  get looksBusy(): boolean {
    return this.#added.some(([, text]) => text.length < 100 && BUSY.test(text));
  }

  add({ added, removed }: { added: ChangedLine[]; removed: string[] }): void {
    const net = new Map<string, number>();
    const allAdded = [...this.#added, ...added];
    const allRemoved = [...this.#removed, ...removed];
    for (const [, text] of allAdded) net.set(text, (net.get(text) ?? 0) + 1);
    for (const text of allRemoved) net.set(text, (net.get(text) ?? 0) - 1);
    const take = (text: string, sign: 1 | -1): boolean => {
      const balance = net.get(text) ?? 0;
      if (balance * sign > 0) net.set(text, balance - sign);
      return balance * sign > 0;
    };
    this.#added = allAdded.filter(([, text]) => take(text, 1));
    this.#removed = allRemoved.filter((text) => take(text, -1));
  }

  clear(): void {
    this.#added = [];
    this.#removed = [];
  }

  take(maxChars: number): string {
    const changedRefs = new Set(this.#added.map(([, text]) => REF.exec(text)?.[1]));
    const gone = this.#removed.filter((text) => !REF.test(text) || !changedRefs.has(REF.exec(text)?.[1]));
    const shallowest = this.#added.reduce((least, [depth]) => Math.min(least, depth), Number.POSITIVE_INFINITY);
    const lines: string[] = [];
    let room = maxChars;
    let depthAbove = -1;
    for (const [depth, text] of this.#added) {
      depthAbove = Math.min(depth - shallowest, depthAbove + 1);
      const line = printed(text, depthAbove);
      room -= line.length + 1;
      if (room < 0) break;
      lines.push(line);
    }
    if (room < 0) lines.push(`(${this.#added.length - lines.length} more new lines: take a snapshot)`);
    lines.push(
      ...gone.slice(0, MAX_GONE_LINES).map((text) => `gone: ${clip(text.replace(REF, '').replace(/^text: /, ''), 80)}`),
    );
    if (gone.length > MAX_GONE_LINES) lines.push(`gone: ${gone.length - MAX_GONE_LINES} more lines`);
    this.clear();
    return lines.join('\n');
  }
}

export function startLooksBusy(text: string): boolean {
  const lines = text.slice(0, 2000).split('\n');
  return text === '' || lines.some((line) => line.length < 60 && BUSY.test(line.replace(/^\s*- /, '')));
}
