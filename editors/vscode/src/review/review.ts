// Review: what the agents changed and the person has not yet kept. The state is the server's, shared by all front ends.
import { type CommentReply, type ExtensionContext, Uri, window } from "vscode";

import type { Command, Hutch } from "../flows/hutch";
import { fileIn } from "../roots";
import { ofRow } from "../target";
import { Answers, notify, type Verdict } from "./answers";
import { Comments, type Lines } from "./comments";
import { type Direction, shownFile, step } from "./cursor";
import type { Chosen } from "./hunks";
import { showMarks } from "./marks";
import { Pending, type PendingFile, type WaitingComment } from "./pending";
import { provideSides } from "./sides";
import { showStatus } from "./status";
import { showAll, showDiff, showInFile } from "./tabs";
import { showTree } from "./tree";

const NOTHING = "Nothing waits for review";

/** A file, and perhaps the line of one of its hunks. */
type Place = Pick<Lines, "workspace" | "path"> & Partial<Lines>;

/** Starts the views, and returns the commands. */
export function startReview(context: ExtensionContext, hutch: Hutch): Record<string, Command> {
  const pending = new Pending(context, hutch.server, hutch.roots);
  const answers = new Answers(hutch, pending);
  const comments = new Comments(context, hutch, pending);
  provideSides(context, hutch.server, pending);
  showTree(context, hutch.roots, pending);
  showMarks(context, hutch, pending);
  showStatus(context, pending);

  // An editor's menus give a command its document's URI; a key gives it nothing.
  const hunk = (verdict: Verdict) => (given?: Chosen | Uri) =>
    given && "ids" in given ? answers.named(verdict, given) : answers.atCursor(verdict);
  // While the view redraws, a row's button is given no row. That must not come to mean the cursor.
  const row = (verdict: Verdict) => (given?: Chosen | { file: PendingFile } | null) =>
    given && ("file" in given ? answers.wholeFile(verdict, given.file) : answers.named(verdict, given));
  const move = (direction: Direction) => async () => {
    if (!(await step(pending, direction))) notify(NOTHING);
  };
  const open = (show: typeof showDiff) => async (given?: Place | Uri | null) => {
    const place = given instanceof Uri ? undefined : given;
    const side = place
      ? fileIn(place.workspace, place.path)
      : (given ?? window.activeTextEditor?.document.uri);
    const file = side instanceof Uri && (pending.listed(side) ?? (await shownFile(pending, side)));
    if (!file) return notify("Nothing is pending in this file");
    await show(file, file.hunks.find(({ line }) => line === place?.line) ?? file.hunks[0]);
  };

  return {
    keep: hunk("keep"),
    reject: hunk("reject"),
    keepFile: (side?: Uri) => answers.shown("keep", side),
    rejectFile: (side?: Uri) => answers.shown("reject", side),
    keepRow: row("keep"),
    rejectRow: row("reject"),
    keepAll: () => answers.all("keep"),
    rejectAll: () => answers.all("reject"),
    undoKeep: () => answers.undoKeep(),

    nextPending: move(1),
    previousPending: move(-1),
    openPending: ofRow(open(showInFile)),
    reviewFile: open(showDiff),
    reviewAll: async () => {
      await pending.load();
      if (pending.files.length) await showAll(pending.files);
      else notify(NOTHING);
    },

    comment: (given?: Lines) => comments.ask(given),
    submitComment: (reply: CommentReply) => comments.submit(reply),
    discardComment: ({ thread }: CommentReply) => thread.dispose(),
    editComment: comments.edit.bind(comments),
    saveComment: comments.saveEdit.bind(comments),
    cancelComment: comments.cancelEdit.bind(comments),
    removeComment: (given?: { waiting: WaitingComment } | null) => given && comments.remove(given.waiting),
    copyComments: () => comments.copy(),
  };
}
