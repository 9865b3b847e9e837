import {
  type Comment,
  CommentMode,
  type CommentReply,
  comments,
  type CommentThread,
  CommentThreadCollapsibleState,
  env,
  type ExtensionContext,
  Range,
  type TextDocument,
  type Uri,
  window,
} from "vscode";

import { HutchError, inBackground } from "../errors";
import type { Hutch } from "../flows/hutch";
import { count } from "../text";
import { notify } from "./answers";
import type { Pending, WaitingComment } from "./pending";
import { fileBehind, KEPT, presentSide } from "./sides";

/** Lines of a file. `path` is from the root, or a URI. */
export interface Lines {
  workspace: string;
  path: string;
  line: number;
  lines: number;
}

/** A comment as VS Code draws it. A row of the view has the same `waiting`. */
interface Drawn extends Comment {
  waiting: WaitingComment;
}

/** Comments for the agent, as threads between the lines. They are the server's until an agent has had them. */
export class Comments {
  private readonly controller = comments.createCommentController("hutch", "Hutch");
  private readonly threads = new Map<string, CommentThread>();
  private offeredIn = "";

  constructor(
    context: ExtensionContext,
    private readonly hutch: Hutch,
    private readonly pending: Pending,
  ) {
    this.controller.options = {
      prompt: "Comment for the agent",
      placeHolder: "It goes to the agent with your next prompt",
    };
    context.subscriptions.push(
      this.controller,
      pending.onDidChange(() => {
        this.offerInGutter();
        this.draw();
      }),
    );
  }

  /** By default on the selection, in any file. */
  async ask(given?: Lines): Promise<void> {
    const place = given?.workspace ? given : this.selection();
    const where =
      place.lines > 1 ? `Lines ${place.line}–${place.line + place.lines - 1}` : `Line ${place.line}`;
    const text = await window.showInputBox({
      title: `Comment for the Agent on ${where}`,
      prompt: "It goes to the agent with your next prompt.",
      ignoreFocusOut: true,
    });
    if (text?.trim()) await this.add(place, text);
  }

  /** From the box that the gutter opens. If it fails, the box keeps its text. */
  async submit({ thread, text }: CommentReply): Promise<void> {
    await this.add(this.linesOf(thread.uri, thread.range ?? new Range(0, 0, 0, 0)), text);
    thread.dispose();
  }

  edit({ waiting }: Drawn): void {
    const thread = this.threads.get(keyOf(waiting));
    if (thread) thread.comments = [drawn(waiting, CommentMode.Editing)];
  }

  cancelEdit({ waiting }: Drawn): void {
    const thread = this.threads.get(keyOf(waiting));
    if (thread) thread.comments = [drawn(waiting, CommentMode.Preview)];
  }

  async saveEdit({ waiting, body }: Drawn): Promise<void> {
    const now = this.pending.comments.find((comment) => keyOf(comment) === keyOf(waiting)) ?? waiting;
    await this.add(now, typeof body === "string" ? body : body.value);
    await this.remove(waiting);
  }

  async remove({ workspace, id }: WaitingComment): Promise<void> {
    await this.hutch.server.execute("hutch.commentRemove", { workspace, ids: [id] });
    await this.pending.load();
  }

  /** For an agent with no hooks. */
  async copy(): Promise<void> {
    const roots = new Set(this.pending.comments.map((comment) => comment.workspace));
    const workspace = roots.size === 1 ? [...roots][0] : await this.hutch.roots.choose();
    if (!workspace) return;
    const listed = await this.hutch.server.execute("hutch.commentList", { workspace });
    const ids = listed.comments.map(({ id }) => id);
    if (!ids.length) return notify("No comment waits for the agent");
    await env.clipboard.writeText(listed.markdown);
    const message = `Copied ${count(ids.length, "comment")} as Markdown.`;
    const remove = () => this.hutch.server.execute("hutch.commentRemove", { workspace, ids });
    inBackground(window.showInformationMessage(message, "Remove from Review").then((yes) => yes && remove()));
  }

  private async add({ workspace, path, line, lines }: Lines, text: string): Promise<void> {
    await this.hutch.server.execute("hutch.commentAdd", { workspace, path, line, lines: lines || 1, text });
    await this.pending.load();
  }

  private selection(): Lines {
    const editor = window.activeTextEditor;
    if (!editor) throw new HutchError("No file is active.", "Open one first.");
    const { uri } = editor.document;
    if (uri.scheme === KEPT) throw new HutchError("This is the kept text.", "Comment on the other side.");
    const { start, end } = editor.selection;
    const endsAbove = end.line > start.line && !end.character;
    return this.linesOf(uri, new Range(start.line, 0, endsAbove ? end.line - 1 : end.line, 0));
  }

  private linesOf(side: Uri, { start, end }: Range): Lines {
    const file = fileBehind(side);
    const root = this.hutch.roots.around(file);
    if (!root)
      throw new HutchError("This file is in no workspace.", "Comments are for the files that Hutch records.");
    return {
      workspace: root.workspace,
      path: file.toString(),
      line: start.line + 1,
      lines: end.line - start.line + 1,
    };
  }

  /** Only in files under review, so that other gutters stay as they are. */
  private offerInGutter(): void {
    const sides = [...this.pending.files.map(presentSide), ...this.pending.comments.map(({ uri }) => uri)];
    const offered = new Set(sides.map(String));
    const offeredIn = [...offered].join("\n");
    if (offeredIn === this.offeredIn) return;
    this.offeredIn = offeredIn;
    // Setting the provider is what makes VS Code ask again.
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: (document) =>
        offered.has(document.uri.toString()) ? [linesIn(document)] : [],
    };
  }

  private draw(): void {
    const wanted = new Map(this.pending.comments.map((comment) => [keyOf(comment), comment]));
    for (const [key, thread] of this.threads) {
      if (wanted.has(key)) continue;
      thread.dispose();
      this.threads.delete(key);
    }
    for (const [key, comment] of wanted) {
      const range = new Range(comment.line - 1, 0, comment.line + comment.lines - 2, 0);
      const thread = this.threads.get(key) ?? this.open(comment, range);
      this.threads.set(key, thread);
      thread.range = range;
      thread.label = `Goes to the agent with your next prompt${comment.outdated ? " (the code has changed)" : ""}`;
    }
  }

  private open(comment: WaitingComment, range: Range): CommentThread {
    const file = this.pending.listed(comment.uri);
    const side = file ? presentSide(file) : comment.uri;
    const thread = this.controller.createCommentThread(side, range, [drawn(comment, CommentMode.Preview)]);
    thread.canReply = false;
    thread.collapsibleState = CommentThreadCollapsibleState.Expanded;
    return thread;
  }
}

/** A body that is a string is drawn as text, not as Markdown. */
function drawn(waiting: WaitingComment, mode: CommentMode): Drawn {
  return { waiting, mode, body: waiting.text, author: { name: "You" } };
}

function keyOf({ uri, id, text }: WaitingComment): string {
  return JSON.stringify([uri.toString(), id, text]);
}

/** Without the empty line that an editor shows after the last line end. */
function linesIn(document: TextDocument): Range {
  const last = document.lineCount - 1;
  return new Range(0, 0, last > 0 && !document.lineAt(last).text ? last - 1 : last, 0);
}
