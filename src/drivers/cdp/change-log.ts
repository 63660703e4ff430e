import { type ChangedLine, printed, REF, withoutRef } from '../../core/snapshot-lines.ts';
import { clip } from '../../core/text.ts';
import type { Changes } from '../../injected/compare.ts';

const MAX_GONE_LINES = 5;
const MAX_BRIEF_LINES = 3;
const ANNOUNCEMENT = /^(alert|status): /;
const BUSY =
  /\[busy\]|^progressbar|(ing|中)\S{0,12}(…|\.\.\.)|ing( \w+){1,3}(…|\.\.\.)|^\w+:? "?(loading|saving|please wait|processing|加载中|请稍候)/i;

/** The lines that came and went since the last result. Only an alert is told if it did both in that time. */
export class ChangeLog {
  #added: ChangedLine[] = [];
  #removed: string[] = [];
  /** Alerts that have come and gone. */
  #brief: string[] = [];
  #reordered = false;

  /** Whether anything has appeared. That the element with this label has been disabled is a sign of more to come. */
  showsResultOf(label: string | undefined): boolean {
    const own = label?.match(REF)?.[0];
    return this.#added.some(([, text]) => !(own && text.includes(own) && text.includes('[disabled]')));
  }

  get isEmpty(): boolean {
    return this.#added.length === 0 && this.#removed.length === 0;
  }

  get looksBusy(): boolean {
    return this.#added.some(([, text]) => text.length < 100 && BUSY.test(text));
  }

  add({ added, removed, reordered }: Changes): void {
    this.#reordered ||= reordered === true;
    this.#noteAnnouncements(added, removed);
    const net = new Map<string, number>();
    const allAdded = this.#joined(added, removed);
    const allRemoved = [...this.#removed, ...removed];
    for (const [, text, explains] of allAdded) if (!explains) net.set(text, (net.get(text) ?? 0) + 1);
    for (const text of allRemoved) net.set(text, (net.get(text) ?? 0) - 1);
    const take = (text: string, sign: 1 | -1): boolean => {
      const balance = net.get(text) ?? 0;
      if (balance * sign > 0) net.set(text, balance - sign);
      return balance * sign > 0;
    };
    const kept = allAdded.filter(([, text, explains]) => explains || take(text, 1));
    const texts = new Set(kept.map(([, text]) => text));
    this.#added = kept.filter(([, , explains]) => !explains || texts.has(explains));
    this.#removed = allRemoved.filter((text) => take(text, -1));
  }

  clear(): void {
    this.#added = [];
    this.#removed = [];
    this.#brief = [];
    this.#reordered = false;
  }

  take(maxChars: number): string {
    const gone = this.#gone();
    const lines: string[] = [];
    const heading = this.#reordered ? 'The order has changed:\n' : '';
    let room = maxChars;
    let depthAbove = -1;
    for (const [depth, text] of this.#added) {
      depthAbove = Math.min(depth, depthAbove + 1);
      const line = printed(text, depthAbove);
      room -= line.length + 1;
      if (room < 0) break;
      lines.push(line);
    }
    if (room < 0) lines.push(`(${this.#added.length - lines.length} more new lines: take a snapshot)`);
    lines.push(
      ...this.#brief.map((text) => `came and went: ${clip(text, 200)}`),
      ...gone.slice(0, MAX_GONE_LINES).map((text) => `gone: ${clip(withoutRef(text).replace(/^text: /, ''), 80)}`),
    );
    if (gone.length > MAX_GONE_LINES) lines.push(`gone: ${gone.length - MAX_GONE_LINES} more lines`);
    this.clear();
    return heading + lines.join('\n');
  }

  /** A message that was cleared and is shown again is news, and so is an alert that did not stay. */
  #noteAnnouncements(added: ChangedLine[], removed: string[]): void {
    const shown = new Set(added.flatMap(([, text, explains]) => (!explains && ANNOUNCEMENT.test(text) ? text : [])));
    const wasNew = (text: string): boolean => this.#added.some(([, line, explains]) => !explains && line === text);
    const passed = removed.filter((text) => text.startsWith('alert: ') && !BUSY.test(text) && wasNew(text));
    this.#brief = [...new Set([...this.#brief, ...passed])].filter((text) => !shown.has(text)).slice(-MAX_BRIEF_LINES);
    if (shown.size > 0) this.#removed = this.#removed.filter((text) => !shown.has(text));
  }

  /** Context must not outlive its line, nor repeat a new one: that moves down to the controls that it explains. */
  #joined(added: ChangedLine[], removed: string[]): ChangedLine[] {
    if (this.#added.length === 0) return added;
    const lost = new Set(removed);
    const earlier = new Set(this.#added.filter(([, text, explains]) => !explains || !lost.has(text)));
    const news = new Map(this.#added.flatMap((line) => (line[2] ? [] : [[line[1], line]])));
    const later = added.map((line): ChangedLine => {
      const [depth, text, explains] = line;
      const twin = explains ? news.get(text) : undefined;
      return twin && earlier.delete(twin) ? [depth, text] : line;
    });
    return [...earlier, ...later];
  }

  /** A control that has only changed, or has been replaced by its twin, has not gone. */
  #gone(): string[] {
    const refs = new Set(this.#added.map(([, text]) => REF.exec(text)?.[1]));
    const twins = new Map<string, number>();
    for (const [, text] of this.#added) {
      if (REF.test(text)) twins.set(withoutRef(text), (twins.get(withoutRef(text)) ?? 0) + 1);
    }
    return this.#removed.filter((text) => {
      const ref = REF.exec(text)?.[1];
      if (!ref || refs.has(ref)) return !ref;
      const left = twins.get(withoutRef(text)) ?? 0;
      twins.set(withoutRef(text), left - 1);
      return left <= 0;
    });
  }
}

export function startLooksBusy(text: string): boolean {
  const lines = text.slice(0, 2000).split('\n');
  return text === '' || lines.some((line) => line.length < 60 && BUSY.test(line.replace(/^\s*- /, '')));
}
