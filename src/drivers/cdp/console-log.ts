import type { Protocol } from 'devtools-protocol';
import { ignore } from '../../core/async.ts';
import { LIMITS } from '../../core/limits.ts';
import { clip, inert } from '../../core/text.ts';
import { displayUrl } from '../../policy/masking.ts';
import type { PageRules } from '../../policy/page-rules.ts';
import type { ConsoleLevel } from '../contract.ts';
import type { CdpSession } from './connection.ts';

const SEVERITY: ConsoleLevel[] = ['debug', 'info', 'warning', 'error'];
const LEVELS = new Map<string, ConsoleLevel>([
  ['error', 'error'],
  ['assert', 'error'],
  ['warning', 'warning'],
  ['debug', 'debug'],
  ['verbose', 'debug'],
]);
const RELEASE_EVERY = 200;
/** The browser's own complaints quote whole addresses. */
const ADDRESS = /\b(?:https?|wss?):\/\/[^\s'"]+/g;

function shown({
  value,
  unserializableValue,
  description,
  preview,
  type,
  subtype,
}: Protocol.Runtime.RemoteObject): string {
  if (!preview || (subtype && subtype !== 'array'))
    return String(value !== undefined ? value : (unserializableValue ?? description ?? type));
  const parts = preview.properties.map((property) =>
    subtype ? property.value : `${property.name}: ${property.value}`,
  );
  const inside = [...parts, ...(preview.overflow ? ['…'] : [])].join(', ');
  return subtype ? `[${inside}]` : `{${inside}}`;
}

/** Applies `%s` and its kin, and drops `%c` styling. */
function formatted(args: Protocol.Runtime.RemoteObject[]): string {
  const [format = '', ...rest] = args.map(shown);
  const text = format.replace(/%[sdifoOc]/g, (token) => {
    const value = rest.shift() ?? token;
    return token === '%c' ? '' : value;
  });
  return [text, ...rest].join(' ');
}

export class ConsoleLog {
  readonly #entries: { level: ConsoleLevel; line: string }[] = [];
  readonly #rules: PageRules;
  #newErrors = 0;
  #seen = 0;

  constructor(rules: PageRules) {
    this.#rules = rules;
  }

  watch(session: CdpSession): void {
    session.on('Runtime.consoleAPICalled', ({ type, args, stackTrace }) => {
      this.#add(type, formatted(args), stackTrace?.callFrames[0]);
      // The page keeps each logged object alive for us until we let go.
      if (++this.#seen % RELEASE_EVERY === 0)
        session.send('Runtime.releaseObjectGroup', { objectGroup: 'console' }).catch(ignore);
    });
    session.on('Runtime.exceptionThrown', ({ exceptionDetails }) => {
      const { text, exception } = exceptionDetails;
      this.#add(
        'error',
        exception ? `${text} ${shown(exception)}` : text,
        exception?.subtype === 'error' ? undefined : exceptionDetails,
      );
    });
    session.on(
      'Log.entryAdded',
      ({ entry }) => !entry.url?.endsWith('/favicon.ico') && this.#add(entry.level, entry.text, entry),
    );
  }

  messages(level: ConsoleLevel): string[] {
    return this.#entries
      .filter((entry) => SEVERITY.indexOf(entry.level) >= SEVERITY.indexOf(level))
      .map(({ line }) => line);
  }

  clear(): void {
    this.#entries.length = 0;
  }

  takeErrorCount(): number {
    const count = this.#newErrors;
    this.#newErrors = 0;
    return count;
  }

  #add(type: string, text: string, source: { url?: string; lineNumber?: number } | undefined): void {
    const level = LEVELS.get(type) ?? 'info';
    const ours = text.replace(/\n\s+at (dsh(Background|Input)Timer|run|wrapped) \(<anonymous>.*/g, '');
    const where = source?.url
      ? ` @ ${this.#rules.shownUrl(source.url)}${source.lineNumber === undefined ? '' : `:${source.lineNumber + 1}`}`
      : '';
    const masked = this.#rules.secrets.redact(ours).replace(ADDRESS, displayUrl);
    const message = inert(clip(masked, LIMITS.logEntryChars).replace(/\n\s*/g, '\\n'));
    if (level === 'error') this.#newErrors++;
    if (this.#entries.push({ level, line: `[${level.toUpperCase()}] ${message}${where}` }) > LIMITS.logEntries)
      this.#entries.shift();
  }
}
