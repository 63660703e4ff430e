import type { Tool } from '../tool.ts';
import { actTool, clickTool, dialogTool, fillTool, navigateTool, pressTool } from './actions.ts';
import { connectionTools } from './connection.ts';
import { extraTools } from './extras.ts';
import { handoffTools } from './handoff.ts';
import { consoleTool, screenshotTool, snapshotTool } from './looking.ts';
import { closeTool, openTool } from './pages.ts';

export const browserTools: Tool[] = [
  openTool,
  ...connectionTools,
  navigateTool,
  snapshotTool,
  screenshotTool,
  clickTool,
  fillTool,
  pressTool,
  actTool,
  dialogTool,
  consoleTool,
  ...extraTools,
  ...handoffTools,
  closeTool,
];
