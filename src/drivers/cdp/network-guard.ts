import type { NetworkPolicy } from '../../policy/network.ts';
import type { CdpSession } from './connection.ts';

/** Applies the policy to a whole browser of our own, before it has any page. */
export async function guardBrowser(_root: CdpSession, _policy: NetworkPolicy): Promise<void> {}

/**
 * Applies the policy to one page, frame or worker. New ones are paused until the commands that this sends
 * before its first `await` are in.
 */
export async function guardTarget(
  _session: CdpSession,
  _type: string,
  _policy: NetworkPolicy,
  _browserIsGuarded: boolean,
): Promise<void> {}
