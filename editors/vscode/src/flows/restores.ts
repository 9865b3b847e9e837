import { commands, env, ProgressLocation, type Uri, window } from "vscode";

import { HutchError, inBackground, log, showError } from "../errors";
import type { RestoreCommand, RestoreOptions, Restored, Turn } from "../protocol";
import { fileIn, type Roots } from "../roots";
import type { Server } from "../server/server";
import { count, dotted, plain } from "../text";
import { goTo } from "../views/hunkMarks";
import { promptOf, replyOf } from "../views/labels";
import type { Preview } from "../views/preview";
import { pick } from "./pick";
import { APPLY, planItems, UNWRITTEN } from "./planItems";

const RECENT_TURNS = 200;
const COPY_RESUME = "Copy Resume Command";

/** Plan, show, apply, report. */
export class Restores {
  constructor(
    private readonly server: Server,
    private readonly roots: Roots,
    private readonly preview: Preview,
  ) {}

  /** Writes nothing until the person has seen the very plan that will be applied. */
  async review(command: RestoreCommand, given: RestoreOptions): Promise<void> {
    const options = { ...given };
    let plan = await this.run(command, options, { dryRun: true, diffs: true });
    if (plan?.outcome === "nothing") return this.report(plan, options.workspace);
    let prompt = UNWRITTEN;
    while (plan) {
      const turns = await this.turnsOf(plan, options.workspace);
      const { heading, diffs } = await this.pageFor(plan, command, options);
      const step = await pick(
        plain(plan.title),
        prompt,
        planItems(plan, options, turns, (covered, path) =>
          this.preview.show(
            heading,
            path === undefined ? diffs : diffs.filter((diff) => diff.path === path),
            covered,
          ),
        ),
      );
      if (!step) return;
      if (step === APPLY) {
        await this.preview.close();
        const result = await this.run(command, options, { expect: plan.planId });
        if (result?.outcome !== "stale") return result && this.report(result, options.workspace);
        prompt = plain(result.summary);
      } else {
        Object.assign(options, await step());
        prompt = UNWRITTEN;
      }
      plan = await this.run(command, options, { dryRun: true, diffs: true });
    }
  }

  /** For small steps, such as a redo or one hunk. Only a conflict brings up the plan. */
  async applyAtOnce(command: RestoreCommand, given: RestoreOptions): Promise<void> {
    const options = { ...given };
    const result = await this.run(command, options);
    if (result?.outcome === "conflict") await this.review(command, options);
    else if (result) this.report(result, options.workspace);
  }

  async recover(workspace: string): Promise<void> {
    this.report(await this.server.execute("hutch.recover", { workspace }), workspace);
  }

  private report(result: Restored, workspace: string): void {
    report(result, workspace, (checkpoint) => this.fork(checkpoint, workspace).catch(showError));
  }

  private async fork(checkpoint: string, workspace: string): Promise<void> {
    const { resume, resumeLabel, cautions } = await window.withProgress(
      { location: ProgressLocation.Notification, title: "Forking the conversation" },
      () => this.server.execute("hutch.fork", { workspace, checkpoint }),
    );
    const sentences = [...cautions.map(({ text }) => plain(text, 400)), `${resumeLabel}: ${plain(resume)}`];
    if (await window.showInformationMessage(sentences.join(" "), COPY_RESUME))
      await env.clipboard.writeText(resume);
  }

  /** If the server needs to know whose turn is meant, the person's answer is added to `options`. */
  private async run(
    command: RestoreCommand,
    options: RestoreOptions,
    extra: Partial<RestoreOptions> = {},
  ): Promise<Restored | undefined> {
    this.roots.use(options.workspace);
    try {
      const result = await window.withProgress({ location: ProgressLocation.Window, title: "Hutch" }, () =>
        this.server.execute(command, { ...options, ...extra, offerFork: true }),
      );
      if (result.refusal) throw new HutchError(result.refusal);
      const [marked] = result.outcome === "applied" ? result.marked : [];
      if (marked) inBackground(showMarkers(fileIn(options.workspace, marked)));
      const named = (text: string) => this.roots.named(text, options.workspace);
      return { ...result, title: named(result.title), summary: named(result.summary) };
    } catch (error) {
      if (!(error instanceof HutchError) || error.kind !== "ambiguous-session" || options.session)
        throw error;
      options.session = await this.chooseSession(options.workspace, error.choices);
      return options.session === undefined ? undefined : this.run(command, options, extra);
    }
  }

  private async chooseSession(workspace: string, sessions: string[]): Promise<string | undefined> {
    const { turns } = await this.server.execute("hutch.list", { workspace, all: true, limit: RECENT_TURNS });
    const items = sessions.map((session) => {
      const last = turns.findLast((turn) => turn.session === session);
      const detail = last && `${last.turn}. ${promptOf(last)} ${replyOf(last) ?? ""}`;
      return { label: plain(session), description: plain(last?.agent ?? ""), detail, value: session };
    });
    return pick("Which session?", "Several were at work lately", items);
  }

  private async turnsOf(plan: Restored, workspace: string): Promise<Turn[]> {
    const { turns } = await this.server.execute("hutch.list", { workspace, all: true, limit: RECENT_TURNS });
    return turns.filter(({ turn }) => plan.turns.includes(turn)).reverse();
  }

  /** An unsettled conflict has no result to show, so it is planned with markers, which show both sides. */
  private async pageFor(plan: Restored, command: RestoreCommand, options: RestoreOptions) {
    if (plan.outcome !== "conflict") {
      return {
        heading: plan.diffs?.length ? "What will change" : "No file will change",
        diffs: plan.diffs ?? [],
      };
    }
    const marked = await this.run(command, options, {
      dryRun: true,
      diffs: true,
      onConflict: "markers",
      uncertain: options.uncertain ?? "undo",
    });
    return { heading: "What could change, with any conflict between markers", diffs: marked?.diffs ?? [] };
  }
}

async function showMarkers(file: Uri): Promise<void> {
  const editor = await window.showTextDocument(file);
  const start = editor.document.getText().search(/^<{7} /m);
  if (start >= 0) goTo(editor, { line: editor.document.positionAt(start).line + 1, lines: 1 });
}

function report(result: Restored, workspace: string, fork: (checkpoint: string) => Promise<void>): void {
  const { files, marked, skipped, warnings, resume, forkOffer } = result;
  const applied = result.outcome === "applied";
  const leftOut = skipped.map(({ path, reason }) => `${path} (${reason})`);
  for (const line of [...leftOut.map((entry) => `Left out: ${entry}`), ...warnings])
    log.warn(plain(line, 1000));

  const changed = dotted(`${count(files.length, "file")} changed`, result.keptSummary);
  const sentences = [
    `${plain(result.summary)}${applied ? `: ${changed}` : ""}.`,
    applied && marked.length && `Conflict markers were written in ${plain(marked.join(", "), 400)}.`,
    leftOut.length &&
      `Left out: ${plain(leftOut.slice(0, 3).join(", "), 400)}${leftOut.length > 3 ? ", …" : "."}`,
    ...warnings.map((warning) => plain(warning, 400)),
    resume && `${result.resumeLabel ?? "Resume the agent with"}: ${plain(resume)}`,
  ];
  const buttons: { title: string; run: () => Thenable<unknown> }[] = [];
  if (applied && !["redo", "recover"].includes(result.operation)) {
    const target = { workspace, restore: result.checkpoint };
    buttons.push({ title: "Redo", run: () => commands.executeCommand("hutch.ui.redo", target) });
  }
  if (resume) buttons.push({ title: COPY_RESUME, run: () => env.clipboard.writeText(resume) });
  if (forkOffer) buttons.push({ title: "Fork Conversation", run: () => fork(forkOffer.checkpoint) });
  if (leftOut.length > 3)
    buttons.push({ title: "Show All", run: () => commands.executeCommand("hutch.ui.showLog") });

  const message = sentences.filter(Boolean).join(" ");
  const answer = leftOut.length
    ? window.showWarningMessage(message, ...buttons)
    : window.showInformationMessage(message, ...buttons);
  inBackground(answer.then((button) => button?.run()));
}
