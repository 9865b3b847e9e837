import { delimiter } from "node:path";

import { commands, EventEmitter, type ExtensionContext, window, workspace } from "vscode";
import { ExecuteCommandRequest, ResponseError } from "vscode-languageclient/node";

import type { Buffers } from "../buffers/buffers";
import { explain, HutchError, inBackground, log } from "../errors";
import type { BufferUpdate, Commands, Requests, Restored, UnsavedBehind } from "../protocol";
import { plain } from "../text";
import { Client } from "./client";
import { findServer } from "./find";
import { PrivateCopy } from "./privateCopy";

/** `idle` is a window with no folder. */
export type ServerState = "idle" | "starting" | "running" | "missing" | "stopped";

const START_LIMIT_MS = 60_000;
const INSTALL = { title: "Install Server", run: ["hutch.ui.installServer"] };
const UPDATE = { title: "Update Server", run: ["hutch.ui.installServer"] };
const SET_PATH = { title: "Set Path", run: ["workbench.action.openSettings", "hutch.serverPath"] };
const RESTART = { title: "Restart Server", run: ["hutch.ui.restartServer"] };
const SHOW_LOG = { title: "Show Log", run: ["hutch.ui.showLog"] };

/** The window's one server, across restarts. */
export class Server {
  state: ServerState = "idle";
  program: string | undefined;

  private readonly changed = new EventEmitter<void>();
  private readonly restored = new EventEmitter<Restored & { workspace: string }>();
  /** The server's state or a history changed. */
  readonly onDidChange = this.changed.event;
  readonly onDidRestore = this.restored.event;

  private readonly privateCopy: PrivateCopy;
  private client: Client | undefined;
  private settled = Promise.resolve();

  constructor(
    private readonly context: ExtensionContext,
    private readonly buffers: Buffers,
  ) {
    this.privateCopy = new PrivateCopy(context);
    context.subscriptions.push(
      workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration("hutch.serverPath")) inBackground(this.restart());
        else if (event.affectsConfiguration("hutch")) this.settingsChanged();
      }),
      workspace.onDidGrantWorkspaceTrust(() => {
        if (workspace.getConfiguration("hutch").get("serverPath")) inBackground(this.restart());
      }),
      workspace.onDidChangeWorkspaceFolders(() => {
        if (this.state === "idle") inBackground(this.restart());
      }),
    );
  }

  /** The server then has the lenses drawn again. */
  settingsChanged(): void {
    if (this.client) inBackground(this.client.sendSettings());
  }

  restart(): Promise<void> {
    return this.inTurn(async () => {
      await this.stop();
      await this.start();
    });
  }

  async install(): Promise<void> {
    await this.inTurn(async () => {
      // Windows cannot replace a program that is running.
      const isUpdate = this.client && this.program === this.privateCopy.find();
      if (isUpdate) await this.stop();
      try {
        await this.privateCopy.install();
      } catch (error) {
        if (isUpdate) await this.start();
        throw error;
      }
    });
    await this.restart();
  }

  async stop(): Promise<void> {
    const client = this.client;
    if (!client) return;
    this.client = undefined;
    this.enter("stopped");
    await client.dispose().catch((error: unknown) => log.warn(explain(error)));
  }

  execute<Name extends keyof Commands>(
    command: Name,
    options: Commands[Name][0],
  ): Promise<Commands[Name][1]> {
    return this.send(ExecuteCommandRequest.method, { command, arguments: [options] });
  }

  request<Name extends keyof Requests>(method: Name, params: Requests[Name][0]): Promise<Requests[Name][1]> {
    return this.send(method, params);
  }

  private async send<Result>(method: string, params: object): Promise<Result> {
    if (this.state !== "running") await this.settled;
    if (this.state === "idle") throw new HutchError("No folder is open.", "Open one first.");
    if (!this.client) throw new HutchError("The server is not running.", 'Run "Hutch: Restart Server".');
    try {
      return await this.client.sendRequest<Result>(method, params);
    } catch (error) {
      const data = error instanceof ResponseError ? (error.data as { error?: HutchError } | null) : null;
      if (!data?.error) throw error;
      throw new HutchError(data.error.message, data.error.hint, data.error.kind, data.error.choices);
    }
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.settled.then(work);
    this.settled = done.catch(() => undefined);
    return done;
  }

  private async start(): Promise<void> {
    if (!workspace.workspaceFolders?.length) return this.enter("idle");
    try {
      this.program = findServer() ?? this.privateCopy.find();
    } catch (error) {
      this.enter("missing");
      return offer(`Hutch: ${plain(explain(error), 500)}`, SET_PATH, RESTART);
    }
    if (!this.program) {
      this.enter("missing");
      const message =
        "Hutch needs its server, hutch-ls. Install the copy that came with this extension? " +
        "It goes into a private Python environment, and pip downloads its dependencies.";
      return offer(message, INSTALL, SET_PATH);
    }
    this.enter("starting");
    await this.launch(this.program);
    this.announcePrivateCopy();
  }

  private async launch(program: string): Promise<void> {
    const gone = new EventEmitter<void>();
    const fail = (what: string) => {
      gone.fire();
      if (this.client !== client) return;
      this.client = undefined;
      this.enter("stopped");
      offer(
        `The Hutch server ${what}. Unsaved text is in no checkpoint until it runs again.`,
        RESTART,
        SHOW_LOG,
      );
    };
    const client = new Client(program, () =>
      fail(this.state === "running" ? "has stopped" : "could not start"),
    );
    client.onRequest("hutch/buffers", () => ({
      buffers: this.buffers.unsaved(),
      unrecordable: this.buffers.unrecordable().map((uri) => uri.toString()),
    }));
    client.onRequest("hutch/updateBuffers", async ({ updates }: { updates: BufferUpdate[] }) => ({
      results: await this.buffers.update(updates),
    }));
    client.onNotification("hutch/didChangeHistory", () => this.changed.fire());
    client.onNotification("hutch/didRestore", (result: Restored & { workspace: string }) =>
      this.restored.fire(result),
    );
    client.onNotification("hutch/unsavedBehind", (news: UnsavedBehind) => inBackground(offerMerge(news)));
    this.client = client;

    const limit = setTimeout(() => {
      fail("does not answer");
      inBackground(client.dispose());
    }, START_LIMIT_MS);
    await Promise.race([
      client.start().catch(() => fail("could not start")),
      new Promise((resolve) => gone.event(resolve)),
    ]);
    clearTimeout(limit);
    if (this.client === client) this.enter("running");
  }

  private announcePrivateCopy(): void {
    const terminals = this.context.environmentVariableCollection;
    if (this.program !== this.privateCopy.find()) return terminals.clear();
    terminals.description = "Adds the `hutch` command";
    terminals.append("PATH", delimiter + this.privateCopy.programs);
    if (this.privateCopy.isOutdated()) offer("This version of Hutch came with a different server.", UPDATE);
  }

  private enter(state: ServerState): void {
    this.state = state;
    inBackground(commands.executeCommand("setContext", "hutch.server", state));
    this.changed.fire();
  }
}

function offer(message: string, ...choices: { title: string; run: string[] }[]): void {
  inBackground(
    window.showWarningMessage(message, ...choices).then((choice) => {
      const [command, ...args] = choice?.run ?? [];
      return command && commands.executeCommand(command, ...args);
    }),
  );
}

async function offerMerge({ message, ...options }: UnsavedBehind): Promise<void> {
  if (await window.showWarningMessage(`${plain(message, 400)} Merge the two before you save?`, "Merge"))
    await commands.executeCommand("hutch.present", { command: "hutch.reapply", options });
}
