import { homedir } from "node:os";

import { workspace } from "vscode";
import {
  CloseAction,
  DidChangeConfigurationNotification,
  ErrorAction,
  type InitializeParams,
  LanguageClient,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";

import { log } from "../errors";
import type { FileBlame } from "../protocol";
import { withTurnLinks } from "../views/blameHover";

/** One run of the server. Its failures go to the log, so that the person gets one message for a crash. */
export class Client extends LanguageClient {
  constructor(program: string, onExit: () => void) {
    super(
      "hutch",
      "Hutch",
      // Not in the workspace, where an empty entry of PYTHONPATH would import its files.
      { command: program, options: { cwd: homedir() } },
      {
        documentSelector: [{ scheme: "file" }],
        initializationOptions: { ...serverSettings(), plugin: true },
        initializationFailedHandler: () => false,
        middleware: {
          provideHover: async (document, position, token, next) => {
            const hover = await next(document, position, token);
            if (!hover) return hover;
            const blame = await this.sendRequest<FileBlame>("hutch/blame", { uri: document.uri.toString() });
            return withTurnLinks(hover, blame, document, position);
          },
        },
        outputChannel: log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => {
            onExit();
            return { action: CloseAction.DoNotRestart, handled: true };
          },
        },
      },
    );
  }

  sendSettings(): Promise<void> {
    return this.sendNotification(DidChangeConfigurationNotification.type, {
      settings: { hutch: serverSettings() },
    });
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { hutchBehind: true };
  }

  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/** Only what the person has set: a default sent from here would overrule their settings files. */
function serverSettings(): Record<string, unknown> {
  const configuration = workspace.getConfiguration("hutch");
  const settings = { ...configuration.get<Record<string, unknown>>("settings") };
  for (const name of ["review", "codeLens", "blameHover"]) {
    const values = configuration.inspect(name);
    if ((values?.workspaceValue ?? values?.globalValue) !== undefined)
      settings[name] = configuration.get(name);
  }
  return settings;
}
