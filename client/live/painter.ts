/** Draws frames at the size that they are shown: a canvas that CSS shrinks gets jagged text. */
export class Painter {
  readonly #canvas: HTMLCanvasElement;
  readonly #sizes = new ResizeObserver(() => this.#paint());
  #frame: ImageBitmap | undefined;

  constructor(canvas: HTMLCanvasElement) {
    this.#canvas = canvas;
    this.#sizes.observe(canvas);
  }

  async show(jpeg: Blob): Promise<void> {
    const frame = await createImageBitmap(jpeg);
    this.#frame?.close();
    this.#frame = frame;
    this.#paint();
  }

  stop(): void {
    this.#sizes.disconnect();
    this.#frame?.close();
    this.#frame = undefined;
  }

  #paint(): void {
    const canvas = this.#canvas;
    const frame = this.#frame;
    const context = canvas.getContext('2d');
    if (!frame || !context || canvas.clientWidth === 0) return;
    const width = Math.min(frame.width, Math.round(canvas.clientWidth * devicePixelRatio));
    const height = Math.round((width * frame.height) / frame.width);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.imageSmoothingQuality = width < frame.width / 2 ? 'medium' : 'low';
    context.drawImage(frame, 0, 0, width, height);
  }
}
