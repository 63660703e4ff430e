// Temporary folders that bear their host's process id, since a host that is killed cannot remove its own.
import { mkdtemp, readdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isAlive } from './profile-lock.ts';

type Kind = 'profile' | 'upload';

export function scratchFolder(kind: Kind): Promise<string> {
  return mkdtemp(join(tmpdir(), `dsh-browser-${kind}-${process.pid}-`));
}

export async function abandonedFolders(kind: Kind): Promise<string[]> {
  const ours = new RegExp(`^dsh-browser-${kind}-(\\d+)-\\w{6}$`);
  const isAbandoned = (name: string): boolean => {
    const pid = ours.exec(name)?.[1];
    return pid !== undefined && !isAlive(Number(pid));
  };
  return (await readdir(tmpdir())).filter(isAbandoned).map((name) => join(tmpdir(), name));
}
