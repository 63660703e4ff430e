// Which changes of a text leave it about the same thing.

/** Clocks, countdowns, ages, percentages and badges change without making anything another thing. */
const TICKING = /\d+(:\d\d)+|\d+ ?(%|ms\b|s\b|sec(ond)?s?\b|秒)|(\d+ ?|\ban? )[a-z]+ ago\b|[Jj]ust now|\(\d+\+?\)/g;
/** Those that also name a choice, such as an appointment or a tip. */
const TIME_OR_SHARE = /(?<![\d:])\d\d?:\d\d(?![\d:])|\d+ ?%/g;
/** Such as INV-7, #1042, a date or an email address. */
const IDENTIFIER = /\b(?:[A-Za-z]{2,12}[-_/]?\d|[A-Z]-?\d\d)[\w-]*|#\d+|\b\d+([-/.])\d+\1\d+|[\w.+-]{1,64}@[\w-]+/g;
/** Money, and long numbers. */
const FIGURE =
  /\p{Sc} ?\d[\d,.]*|\b\d[\d,.]{0,20} ?(?:\p{Sc}|[A-Z]{3}\b|元)|\b\d{1,20}[.,]\d\d\b(?! ?[kKMGT]i?B)|\d{4,}/gu;
const MIN_SLOT_MINUTES = 15;

export const steady = (text: string): string => text.replace(TICKING, '…');
export const withoutNumbers = (text: string): string => text.replace(/-?\d+([.,]\d+)*/g, '#').replace(/s\b/g, '');

function loses(kind: RegExp, before: string, now: string): boolean {
  const kept = new Set<string>(now.match(kind));
  return before.match(kind)?.some((found) => !kept.has(found)) ?? false;
}

export const losesIdentifier = (before: string, now: string): boolean => loses(IDENTIFIER, steady(before), steady(now));
export const losesFigure = (before: string, now: string): boolean => loses(FIGURE, steady(before), steady(now));
export const losesTimeOrShare = (before: string, now: string): boolean => loses(TIME_OR_SHARE, before, now);

function timesIn(text: string): number[] {
  const times = (text.match(TIME_OR_SHARE) ?? []).filter((found) => found.includes(':'));
  return times.map((time) => Number.parseInt(time, 10) * 60 + Number(time.slice(-2)));
}

/** A clock creeps. A time that has leapt from one round value to another is another appointment. */
export function leapsInTime(before: string, now: string): boolean {
  const later = timesIn(now);
  return timesIn(before).some((was, at) => {
    const is = later[at] ?? was;
    return was % 5 === 0 && is % 5 === 0 && Math.abs(is - was) >= MIN_SLOT_MINUTES;
  });
}
