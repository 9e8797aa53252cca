import { Fragment } from "preact";
import { useState } from "preact/hooks";
import { Chart } from "../shared/Chart";
import { getDataVersion, useRequest } from "../shared/connection";
import { Button, Menu, NameField, Swatch, Tabs } from "../shared/controls";
import { getDragProps } from "../shared/drag";
import { useDebuggerEdit } from "../shared/EditProvider";
import { formatNumber, formatPercent } from "../shared/format";
import { ExceptionList } from "./failures";
import { formatBugLabel, type Bug, type DebuggerSnapshot, type Suspect } from "./types";

const TAB_NAMES = ["Suspects", "Bug weights"] as const;
const COLLAPSED_LINE_COUNT = 3;
const MIN_SHADED_SCORE = 0.5;

interface Props {
  snapshot: DebuggerSnapshot;
  bug: Bug;
  onFindRun: (runId: string) => void;
  onShowTraceback: (row: number) => void;
}

export function BugPanel({ snapshot, bug, onFindRun, onShowTraceback }: Props) {
  const sendEdit = useDebuggerEdit();
  const [tab, setTab] = useState<(typeof TAB_NAMES)[number]>("Suspects");
  const [selectedColumn, setSelectedColumn] = useState<number | null>(null);
  const selectedSuspect = bug.suspects.find(({ column }) => column === selectedColumn) ?? bug.suspects[0];
  const weightRows = useRequest("weights", tab === "Bug weights" ? {} : null, getDataVersion(snapshot))?.result;
  const mergeItems = snapshot.bugs
    .filter(({ id }) => id !== bug.id)
    .map((other) => ({ label: formatBugLabel(other), onSelect: () => sendEdit("merge", bug.id, other.id) }));
  const renderRunLink = (label: string, runId: string | null) =>
    runId !== null && (
      <>
        <dt>{label}</dt>
        <dd>
          <button class="kd-code" title="Find this run in the table" onClick={() => onFindRun(String(runId))}>
            {runId}
          </button>
        </dd>
      </>
    );
  return (
    <section class="kd-bug-panel" aria-label="The selected bug" style={{ "--kd-topic-colour": bug.colour }}>
      <header>
        <Swatch colour={bug.colour} />
        <NameField
          value={bug.name}
          label="Bug name"
          placeholder={`Name bug ${bug.id}`}
          onCommit={(name) => sendEdit("rename", bug.id, name)}
        />
        <Button label="Split" onClick={() => sendEdit("split", bug.id)} />
        {mergeItems.length > 0 && <Menu label="Merge" items={mergeItems} />}
      </header>
      <ExceptionList exceptions={bug.exceptions} onShow={onShowTraceback} />
      <dl>
        {renderRunLink("Typical run", bug.typical_run)}
        {renderRunLink("Nearest pass", bug.nearest_passing_run)}
      </dl>
      <Tabs names={TAB_NAMES} selectedName={tab} onSelect={setTab} />
      <div role="tabpanel" aria-label={tab}>
        {weightRows && <Chart template="bug_weights" rows={weightRows} label="Failing runs by bug weight" />}
        {tab === "Suspects" && (
          <>
            <p class="kd-suspect kd-legend kd-muted">
              <span>Drag onto a bug, or click for the source</span>
              <span>
                <i /> its runs <i data-passing /> passing
              </span>
              <span>score</span>
            </p>
            {[...new Set(bug.suspects.map(({ block }) => block))].map((block) => (
              <Fragment key={block}>
                <SuspectBlock
                  lines={bug.suspects.filter((suspect) => suspect.block === block)}
                  selectedSuspect={selectedSuspect}
                  onSelect={setSelectedColumn}
                />
                {selectedSuspect?.block === block && (
                  <SourceListing snapshot={snapshot} column={selectedSuspect.column} />
                )}
              </Fragment>
            ))}
          </>
        )}
      </div>
    </section>
  );
}

interface BlockProps {
  lines: Suspect[];
  selectedSuspect: Suspect | undefined;
  onSelect: (column: number) => void;
}

/** Lines with equal scores. `lines` may hold only the first of them. */
function SuspectBlock({ lines, selectedSuspect, onSelect }: BlockProps) {
  const [isExpanded, setIsExpanded] = useState(false);
  const size = lines[0]?.block_size ?? 0;
  const rows = (isExpanded ? lines : lines.slice(0, COLLAPSED_LINE_COUNT)).map((suspect) => (
    <SuspectRow
      key={suspect.column}
      suspect={suspect}
      selected={suspect === selectedSuspect}
      onSelect={() => onSelect(suspect.column)}
    />
  ));
  if (size === 1) return <>{rows}</>;
  const label = `${formatNumber(size)} tied lines`;
  return (
    <div class="kd-tied-lines" role="group" aria-label={label}>
      <p class="kd-muted">
        {label}
        {lines.length > COLLAPSED_LINE_COUNT && (
          <button class="kd-link" aria-expanded={isExpanded} onClick={() => setIsExpanded(!isExpanded)}>
            {isExpanded ? "Show fewer" : `Show ${lines.length < size ? `the first ${lines.length}` : "all"}`}
          </button>
        )}
      </p>
      {rows}
    </div>
  );
}

function SuspectRow({ suspect, selected, onSelect }: { suspect: Suspect; selected: boolean; onSelect: () => void }) {
  const sendEdit = useDebuggerEdit();
  const { column, predicate, at_least: minCount, failing, passing } = suspect;
  const dragProps = getDragProps(
    {
      kind: "suspect",
      label: predicate,
      onDrop: (target) =>
        target.kind === "bug" ? sendEdit("attach", { column }, target.id) : sendEdit("dismiss", { column }),
    },
    onSelect,
  );
  const shares = `True in ${formatPercent(failing)} of this bug's runs and ${formatPercent(passing)} of passing runs`;
  const counts = `Mean count ${formatNumber(suspect.failing_count)} against ${formatNumber(suspect.passing_count)}`;
  const title = `${predicate}\n${shares}\n${counts}`;
  return (
    <button class="kd-suspect" data-predicate={predicate} aria-current={selected} title={title} {...dragProps}>
      <span>
        <span class="kd-code kd-truncate-start">
          <bdi>
            {suspect.attached && "● "}
            {predicate}
            {minCount > 1 && ` ≥${formatNumber(minCount)}×`}
          </bdi>
        </span>
        <span class="kd-hint">{suspect.function}</span>
      </span>
      <span>
        <i style={{ width: formatPercent(failing, 1) }} />
        <i data-passing style={{ width: formatPercent(passing, 1) }} />
      </span>
      <span>{suspect.score.toFixed(2)}</span>
    </button>
  );
}

/** The source lines around the predicate in `column`, each shaded by the bug that scores it highest. */
function SourceListing({ snapshot, column }: { snapshot: DebuggerSnapshot; column: number }) {
  const { result, error } = useRequest("source", { column }, getDataVersion(snapshot)) ?? {};
  if (!result) return <p class="kd-empty">{error?.message}</p>;
  return (
    <>
      {result.note && <p class="kd-note kd-source-note">{result.note}</p>}
      <div class="kd-source kd-code" role="region" aria-label={`Source of ${result.file}`} tabIndex={0}>
        {result.lines.map(({ number, text, bug: bugId, score = 0 }) => {
          const bug = score >= MIN_SHADED_SCORE ? snapshot.bugs.find(({ id }) => id === bugId) : undefined;
          const opacity = formatPercent(score ** 2 * 0.36);
          return (
            <div
              aria-current={number === result.line}
              title={bug && `${formatBugLabel(bug)}: score ${score.toFixed(2)}`}
              style={bug && { background: `color-mix(in srgb, ${bug.colour} ${opacity}, transparent)` }}
            >
              <span>{bug && `#${bug.id}`}</span>
              <span>{number}</span>
              {text}
            </div>
          );
        })}
      </div>
    </>
  );
}
