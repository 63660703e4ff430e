import { Component, type ComponentType, type ReactNode } from 'react';
import { messageOf } from '../../src/core/errors.ts';
import type { ClientContext, Dispose, SlotOptions } from '../host.ts';
import { NAMESPACE, TextContext, type Translate } from '../texts/index.ts';

/** An error in our components ends here, and DSH around it goes on. */
class Boundary extends Component<{ t: Translate; children: ReactNode }, { failure?: string }> {
  override state: { failure?: string } = {};

  static getDerivedStateFromError(error: unknown): { failure: string } {
    return { failure: messageOf(error) };
  }

  override render(): ReactNode {
    const { t, children } = this.props;
    if (this.state.failure === undefined) return children;
    return (
      <div className="dba dba-notice" data-tone="danger" role="alert">
        <span>{t('failed', { message: this.state.failure })}</span>
        <button type="button" className="dba-button" onClick={() => this.setState({ failure: undefined })}>
          {t('retry')}
        </button>
      </div>
    );
  }
}

/** Puts a component in one of DSH's slots, as soon as that slot exists. */
export function fillSlot<Props extends object>(
  ctx: ClientContext,
  options: SlotOptions,
  Content: ComponentType<Props>,
): Dispose {
  const Guarded = (props: Props & { t: Translate }): ReactNode => (
    <TextContext.Provider value={props.t}>
      <Boundary t={props.t}>
        <Content {...props} />
      </Boundary>
    </TextContext.Provider>
  );
  return ctx.slots.inject(options.name, () => {
    try {
      return ctx.slots.register({ ...options, locale: NAMESPACE }, Guarded);
    } catch (error) {
      // Another plugin has this place.
      console.error('[dsh-browser-actors]', error);
      return () => {};
    }
  });
}
