// A plan as the rows of a picker: what the person can do, then what will happen to each file.
import { window } from "vscode";

import type { Question, RestoreOptions, Restored, Scope, Turn } from "../protocol";
import { count, dotted, plain } from "../text";
import { CHANGE_ICONS, promptOf, replyOf } from "../views/labels";
import { renameOf, withoutOldNames } from "../views/renames";
import { type Choice, pick, section } from "./pick";

const MAX_ROWS = 500;

export const APPLY = Symbol();
export const UNWRITTEN = "Nothing is written until you apply";

/** Apply the plan, or get the options to change and plan again. */
export type Step = typeof APPLY | (() => Promise<Partial<RestoreOptions> | undefined>);

const SCOPES: Record<Scope, string> = {
  both: "Code and conversation",
  code: "Code only",
  conversation: "Conversation only",
};
const FATES = { added: "brought back", modified: "changed", deleted: "deleted" };

export function planItems(
  plan: Restored,
  options: RestoreOptions,
  turns: Turn[],
  show: (covered: number, path?: string) => void,
): Choice<Step>[] {
  const about = <Entry extends { path: string | null }>(
    entries: Entry[],
    item: (entry: Entry) => Choice<Step>,
  ) => [
    ...entries.slice(0, MAX_ROWS).map((entry) => ({
      ...item(entry),
      onHighlight: (covered: number) => show(covered, entry.path ?? undefined),
    })),
    ...(entries.length > MAX_ROWS ? [{ label: `$(ellipsis) and ${entries.length - MAX_ROWS} more` }] : []),
  ];
  const kept = new Map(plan.keptNotes.map(({ path, text }) => [path, text]));
  return [
    ...nextSteps(plan, options).map((item) => ({ ...item, onHighlight: show })),
    ...section<Step>(
      "Note",
      plan.cautions.map(({ text }) => ({ label: "$(info) Note", detail: plain(text, 500), tooltip: text })),
    ),
    ...section(
      "Questions",
      about(plan.questions, (question) => questionItem(question, options)),
    ),
    ...section(
      "Perhaps yours",
      about(plan.uncertain, ({ path, change }) => ({
        label: `$(question) ${plain(path)}`,
        description: change,
      })),
    ),
    ...section(
      "Files",
      about(withoutOldNames(plan.files), ({ path, change, renamedFrom }) => ({
        label: `$(${CHANGE_ICONS[change]}) ${plain(path)}`,
        description: dotted(
          renameOf({ path, renamedFrom }) ?? FATES[change],
          plan.marked.includes(path) && "gets conflict markers",
          kept.get(path),
        ),
      })),
    ),
    ...section(
      "Left out",
      about(plan.skipped, ({ path, reason }) => ({
        label: `$(circle-slash) ${plain(path)}`,
        description: plain(reason),
      })),
    ),
    ...section<Step>(
      "Turns",
      turns.map((turn) => ({
        label: `$(git-commit) ${turn.turn}. ${promptOf(turn)}`,
        description: replyOf(turn),
        onHighlight: show,
      })),
    ),
  ];
}

function nextSteps(plan: Restored, options: RestoreOptions): Choice<Step>[] {
  const steps: Choice<Step>[] = [];
  if (plan.outcome === "nothing") {
    steps.push({ label: "$(info) Nothing would change" });
  } else if (plan.outcome === "planned") {
    const kept = plan.kept.length > 0 && `${plan.keptSummary} in ${count(plan.kept.length, "file")}`;
    const files = plan.files.length
      ? `${count(plan.files.length, "file")} will change`
      : "no file will change";
    steps.push({ label: "$(check) Apply", description: dotted(files, kept), value: APPLY });
  } else {
    steps.push(...unblockingItems(plan.questions, options));
  }
  if (!options.path && ["rewind", "undo", "restore", "redo"].includes(plan.operation)) {
    const scopes = Object.entries(SCOPES).map(([value, label]) => ({ label, value: value as Scope }));
    steps.push({
      label: "$(settings) Scope…",
      description: SCOPES[plan.scope],
      value: async () => {
        const scope = await pick("Scope", "What to take back", scopes);
        return scope && { scope };
      },
    });
  }
  return [...steps, ...leavingOutItems(plan, options.exclude ?? [])];
}

/** A list of the plan's files, each with a tick while it takes part. A rename's two names go together. */
function leavingOutItems(plan: Restored, excluded: string[]): Choice<Step>[] {
  const names = new Map<string, string[]>();
  for (const path of [...excluded, ...plan.conflicts.map(({ path }) => path)]) names.set(path, [path]);
  for (const { path, renamedFrom } of withoutOldNames(plan.files))
    names.set(path, renamedFrom ? [path, renamedFrom] : [path]);
  if (names.size < 2 && !excluded.length) return [];
  const items = [...names]
    .sort(([one], [other]) => one.localeCompare(other))
    .map(([path, paths]) => ({ label: plain(path), picked: !excluded.includes(path), paths }));
  const value = async () => {
    const staying = await window.showQuickPick(items, {
      title: "Leave Files Out",
      placeHolder: "Untick the files that should stay as they are",
      canPickMany: true,
      ignoreFocusOut: true,
    });
    const ticked = new Set(staying);
    return staying && { exclude: items.filter((item) => !ticked.has(item)).flatMap(({ paths }) => paths) };
  };
  const description = excluded.length ? `${count(excluded.length, "file")} left out` : undefined;
  return [{ label: "$(checklist) Leave Files Out…", description, value }];
}

/** Shows the answer that holds now, if any. Choosing it lists the question's choices. */
function questionItem(question: Question, options: RestoreOptions): Choice<Step> {
  const { text, choices, blocks } = question;
  const chosen = choices.find(({ value }) => value === question.answer) ?? (blocks ? undefined : choices[0]);
  const items = choices.map(({ label, effect, value }) => ({
    label: plain(label),
    detail: plain(effect),
    value,
  }));
  return {
    label: `$(${blocks ? "warning" : "pass"}) ${plain(text, 500)}`,
    detail: chosen && plain(`${chosen.label}: ${chosen.effect}`),
    value: async () => {
      const value = await pick(plain(text), UNWRITTEN, items);
      return value === undefined ? undefined : answer(options, [question], value);
    },
  };
}

/** The choices of the first question in the way. One about a file answers for all files that offer it. */
function unblockingItems(questions: Question[], options: RestoreOptions): Choice<Step>[] {
  const blocking = questions.filter(({ blocks }) => blocks);
  const alike = blocking.filter(({ option }) => option === blocking[0]?.option);
  const choices = alike.flatMap((question) => question.choices);
  return [...new Map(choices.map(({ value, label }) => [value, label]))].map(([value, label]) => {
    const covered = alike.filter((question) => question.choices.some((choice) => choice.value === value));
    const [effect = "", ...others] = new Set(
      choices.filter((each) => each.value === value).map((each) => each.effect),
    );
    return {
      label: plain(covered[0]?.path ? `${label} ${count(covered.length, "conflict")}` : label),
      description: others.length ? "what that does differs from file to file" : plain(effect),
      value: () => Promise.resolve(answer(options, covered, value)),
    };
  });
}

/** Files are answered by name, so that a conflict that arises later is asked about too. */
function answer(
  options: RestoreOptions,
  questions: Question[],
  value: Question["answer"],
): Partial<RestoreOptions> {
  const answers: Record<string, unknown> = {};
  const byPath = new Map<string, unknown>(options.resolutions?.map(({ path, choice }) => [path, choice]));
  for (const { option, path } of questions) {
    if (path === null) answers[option] = value;
    else byPath.set(path, value);
  }
  if (byPath.size) answers.resolutions = [...byPath].map(([path, choice]) => ({ path, choice }));
  return answers;
}
