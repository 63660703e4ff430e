// What playwright-cli prints with `--raw`.
import { stripVTControlCharacters } from 'node:util';
import { clip, inert } from '../../core/text.ts';

const MAX_COMPLAINT_CHARS = 1500;

/** The error that a command reports, without colours or a Node stack. Undefined when the process itself failed. */
export function reportedError(stdout: string): string | undefined {
  const [, section] = /^### Error\r?\n(.*)$/ms.exec(stdout) ?? [];
  return section === undefined ? undefined : complaintIn(section.split(/^### /m)[0] ?? '');
}

/** From `attach --json`, which names the daemon before anything that comes from a page. */
export function daemonPid(stdout: string): number | undefined {
  return Number(/^\{\s*"session": ".*",\s*"pid": ([1-9]\d*),/.exec(stdout)?.[1]) || undefined;
}

export function complaintIn(output: string): string {
  const lines = stripVTControlCharacters(output).split('\n');
  const telling = lines.filter((line) => !/^\s+at \S|^Node\.js v/.test(line));
  return clip(inert(telling.join(' ')).replace(/^(Error: )+/, ''), MAX_COMPLAINT_CHARS);
}

/** The refs of a snapshot. One that is part of a name or of a text is none. */
export function refsIn(snapshot: string): Set<string> {
  const keys = snapshot.split('\n').map((line) => line.replace(/"(?:[^"\\]|\\.)*"/g, '').split(':')[0] ?? '');
  return new Set(keys.flatMap((key) => /\[ref=((?:f\d+)?e\d+)\]/.exec(key)?.[1] ?? []));
}

/** Playwright shows a password field's value like any other. */
export function withoutValues(snapshot: string, values: string[]): string {
  const forms = new Set(
    values
      .map((value) =>
        value
          .replace(/[\u200b\u00ad]/g, '')
          .replace(/\s+/g, ' ')
          .trim(),
      )
      .flatMap((value) => (value ? [value, JSON.stringify(value)] : [])),
  );
  const hide = (line: string): string => {
    const form = [...forms].find((value) => line.endsWith(`: ${value}`));
    return form ? `${line.slice(0, -form.length)}[hidden]` : line;
  };
  return snapshot.split('\n').map(hide).join('\n');
}
