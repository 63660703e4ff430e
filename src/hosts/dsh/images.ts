import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Context } from '@deepseek-ai/cordis';
import type { Agent } from '@deepseek-ai/dsh-agent';
import type { ImageAttachmentRef } from '@deepseek-ai/dsh-attachment';
import { messageOf } from '../../core/errors.ts';
import type { Picture } from '../../tools/tool.ts';
import { service } from './services.ts';

/** What a tool's value gains when it has a picture. */
export interface Shown {
  attachment?: ImageAttachmentRef;
  attachmentNote?: string;
}

/** One image sent to a text-only model fails that turn and every later one, so doubt means no. */
async function takesImages(ctx: Context, agent: Agent, signal: AbortSignal): Promise<boolean> {
  const { provider, model } = agent.session.requestHeader()?.config ?? agent.options;
  if (!provider || !model) return false;
  const info = await service(ctx, 'llm')?.resolveModelInfo(provider, model, signal);
  return info?.inputModalities?.includes('image') ?? false;
}

/** Never rejects: the file is saved, and its path is in the result either way. */
export async function show(ctx: Context, agent: Agent, picture: Picture, signal: AbortSignal): Promise<Shown> {
  const attachments = service(ctx, 'attachments');
  if (!attachments || !(await takesImages(ctx, agent, signal).catch(() => false))) {
    return { attachmentNote: 'This model is not shown images. To read the page, take a snapshot.' };
  }
  try {
    const data = await readFile(picture.path);
    const saved = await attachments.saveImage({ data, mediaType: picture.mediaType, name: basename(picture.path) });
    return { attachment: { ...saved } };
  } catch (error) {
    const { maxImageDimension, maxImageBytes } = attachments.imageLimits;
    return {
      attachmentNote: `The image is not shown: ${messageOf(error).replace(/\.$/, '')}. DSH takes ${maxImageDimension} px a side and ${maxImageBytes} bytes at most. Capture the viewport or one element.`,
    };
  }
}
