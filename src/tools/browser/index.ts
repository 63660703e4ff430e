import type { Tool } from '../tool.ts';
import { actTool, clickTool, dialogTool, fillTool, navigateTool, pressTool } from './actions.ts';
import { claimTool, listTool, statusTool } from './connection.ts';
import { handoffTool } from './handoff.ts';
import { consoleTool, screenshotTool, snapshotTool } from './looking.ts';
import { networkTool } from './network.ts';
import { closeTool, openTool } from './pages.ts';
import { readTool } from './read.ts';
import { runCodeTool } from './run-code.ts';

export const browserTools: Tool[] = [
  openTool,
  claimTool,
  listTool,
  statusTool,
  navigateTool,
  snapshotTool,
  screenshotTool,
  clickTool,
  fillTool,
  pressTool,
  actTool,
  dialogTool,
  consoleTool,
  readTool,
  networkTool,
  runCodeTool,
  handoffTool,
  closeTool,
];
