// Pictures and PDFs. They are saved in the private folder, whatever `path` asks for.
import { z } from 'zod';
import { ignore } from '../../../../core/async.ts';
import { BrowserError } from '../../../../core/errors.ts';
import { sha256 } from '../files.ts';
import { flag, method, milliseconds, number, text } from '../method.ts';
import { newsOf } from '../receipt.ts';
import { byEither, targetOf } from '../targets.ts';

const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp|avif|bmp|svg)/;
const side = number(z.number().positive()).optional();
const saving = { path: text.optional(), inline: flag.default(false), timeoutMs: milliseconds.optional() };

const noteOn = (path: string | undefined): string | undefined =>
  path && 'The service chooses where files go: see path.';

const screenshotMethod = (needsTarget: boolean) =>
  method(
    {
      ...byEither,
      ...saving,
      fullPage: flag.default(false),
      clipX: number().default(0),
      clipY: number().default(0),
      clipWidth: side,
      clipHeight: side,
      force: flag.optional(),
      fallbackToViewport: flag.optional(),
    },
    (params, turn) => {
      const { task, config } = turn;
      const { clipX: x, clipY: y, clipWidth: width, clipHeight: height, fullPage } = params;
      if (!width !== !height) throw new BrowserError('INVALID_INPUT', 'Give both clipWidth and clipHeight.');
      const targeted = needsTarget || params.index !== undefined || params.selector !== undefined;
      return turn.visit(
        async (visit, tab) => {
          const { page, operation } = visit;
          const target = targeted ? targetOf(visit, tab, params) : undefined;
          const clip = width && height ? { x, y, width, height } : undefined;
          const picture = await page.screenshot({ format: 'png', fullPage, target, clip }, operation);
          return {
            ...(await task.files.save(task.id, 'screenshot', 'png', picture)),
            base64: params.inline ? picture.toString('base64') : undefined,
            hint: noteOn(params.path),
            ...newsOf(page.takeNews(), turn),
          };
        },
        { extraMs: (params.timeoutMs || config.screenshotTimeoutMs) - config.timeoutMs },
      );
    },
  );

export const captureMethods = {
  screenshot: screenshotMethod(false),
  get_element_screenshot: screenshotMethod(true),
  pdf: method({ path: saving.path }, ({ path }, turn) =>
    turn.visit(
      async ({ page, operation }) => ({
        ...(await turn.task.files.save(
          turn.task.id,
          'page',
          'pdf',
          await page.screenshot({ format: 'pdf' }, operation),
        )),
        hint: noteOn(path),
      }),
      { extraMs: turn.config.screenshotTimeoutMs },
    ),
  ),
  download_image: method({ ...byEither, filename: text.optional() }, (params, turn) =>
    turn.read(async (visit, tab) => {
      const { task, config } = turn;
      const target = targetOf(visit, tab, params);
      const { frame, world } = await visit.locate(target);
      const { src } = await world.call('dsbFacts', target);
      if (!src)
        throw new BrowserError('NOT_ACTIONABLE', 'That element is not a loaded img. Use get_element_screenshot.');
      // The copy that the page shows comes first: a second request for a captcha would change it.
      const kept = await world.session.send('Page.getResourceContent', { frameId: frame.id, url: src }).catch(ignore);
      const fetched = kept?.content ? undefined : await world.call('dsbFetch', src, config.maxResponseBytes);
      const content = Buffer.from(
        fetched?.base64 ?? kept?.content ?? '',
        fetched || kept?.base64Encoded ? 'base64' : 'utf8',
      );
      const contentType =
        fetched?.type ??
        /^data:([^;,]+)/.exec(src)?.[1] ??
        visit.page.network.exchanges.findLast(({ url }) => url === src)?.mimeType;
      const saved = await task.files.save(task.id, 'image', IMAGE_TYPE.exec(contentType ?? '')?.[1] ?? 'bin', content);
      return {
        ...saved,
        sha256: sha256(content),
        contentType,
        srcUrl: visit.page.setting.rules.shownUrl(src),
        hint: noteOn(params.filename),
      };
    }),
  ),
};
