import type { Step } from '../../../core/steps.ts';
import type { Visit } from '../visit.ts';
import { drag } from './drag.ts';
import { answerDialog, emulate, wait } from './environment.ts';
import { fill, press, type } from './keyboard.ts';
import { navigate } from './navigate.ts';
import { check, click, hover, scroll } from './pointer.ts';
import { upload } from './upload.ts';

export function runStep(visit: Visit, step: Step): Promise<void> {
  switch (step.action) {
    case 'click':
      return click(visit, step);
    case 'check':
      return check(visit, step);
    case 'hover':
      return hover(visit, step);
    case 'scroll':
      return scroll(visit, step);
    case 'drag':
      return drag(visit, step);
    case 'fill':
      return fill(visit, step);
    case 'type':
      return type(visit, step);
    case 'press':
      return press(visit, step);
    case 'upload':
      return upload(visit, step);
    case 'navigate':
      return navigate(visit, step);
    case 'dialog':
      return answerDialog(visit, step);
    case 'wait':
      return wait(visit, step);
    case 'emulate':
      return emulate(visit, step);
  }
}
