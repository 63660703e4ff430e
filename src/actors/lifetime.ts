import { ignore } from '../core/async.ts';

export type Disposer = () => Promise<void> | void;

/** Runs disposers newest first. One that fails does not keep the others from running. */
export async function disposeAll(disposers: Disposer[]): Promise<void> {
  for (const dispose of disposers.splice(0).reverse()) await Promise.resolve().then(dispose).catch(ignore);
}

/** One lazily made companion per owner, such as a session's task actor or a runtime's bridge. */
export function onePer<Owner extends object, Companion>(
  make: (owner: Owner) => Companion,
): (owner: Owner) => Companion {
  const companions = new WeakMap<Owner, Companion>();
  return (owner) => {
    const companion = companions.get(owner) ?? make(owner);
    companions.set(owner, companion);
    return companion;
  };
}
