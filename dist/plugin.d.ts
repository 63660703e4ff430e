// The types of the package's entry. They name no DSH package, since none is a dependency.
import type Schema from '@deepseek-ai/schemastery';

export declare const name: 'browser-actors';
export declare const inject: string[];
/** Its keys are listed in docs/config.md. */
export declare const Config: Schema;
/** Called by DSH with the plugin's Cordis context. Never rejects. */
export declare function apply(ctx: object, config?: object): Promise<void>;
