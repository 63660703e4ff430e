import type { AnyActorRef } from 'xstate';
import { ignore } from '../core/async.ts';

export type Disposer = () => Promise<void> | void;

/** Runs disposers newest first. One that fails does not keep the others from running. */
export async function disposeAll(disposers: Disposer[]): Promise<void> {
  while (disposers.length > 0) await Promise.resolve().then(disposers.pop()).catch(ignore);
}

/** Resolves once the actor has finished, failed or been stopped. */
export function ended(actor: AnyActorRef): Promise<void> {
  return new Promise((resolve) => {
    if (actor.getSnapshot().status !== 'active') resolve();
    else actor.subscribe({ complete: resolve, error: () => resolve() });
  });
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
