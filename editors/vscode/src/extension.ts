// The extension draws and relays. What a restore does is always the server's decision.
import type { ExtensionContext } from "vscode";

import { createApi, type HutchApi } from "./api";
import { Buffers } from "./buffers/buffers";
import { inBackground } from "./errors";
import { registerCommands } from "./flows/commands";
import { HistoryPicker } from "./flows/historyPicker";
import { Restores } from "./flows/restores";
import { Roots } from "./roots";
import { Server } from "./server/server";
import { showBlame } from "./views/blame";
import { InlineDiff } from "./views/inline";
import { Preview } from "./views/preview";
import { SideBySide } from "./views/sideBySide";
import { showStatusBar } from "./views/statusBar";
import { Timeline } from "./views/timeline";

let running: Server | undefined;

export function activate(context: ExtensionContext): HutchApi {
  const buffers = new Buffers(context);
  const server = (running = new Server(context, buffers));
  const roots = new Roots(context, server);
  const preview = new Preview(context);
  showStatusBar(context, server, roots);
  showBlame(context, server, roots);
  registerCommands(context, {
    server,
    roots,
    buffers,
    preview,
    timeline: new Timeline(context, server, roots),
    inline: new InlineDiff(context, server, roots),
    sideBySide: new SideBySide(context, server, roots),
    picker: new HistoryPicker(server, roots, preview),
    restores: new Restores(server, roots, preview),
  });
  inBackground(server.restart());
  return createApi(server, buffers);
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
