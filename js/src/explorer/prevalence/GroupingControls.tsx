import { IconButton } from "../../shared/controls";
import type { GroupingColumn, PrevalenceOptions } from "../../shared/protocol";

const PERIOD_NAMES: Partial<Record<GroupingColumn["kind"], string[]>> = {
  date: ["day", "week", "month", "quarter", "year", "decade"],
  year: ["year", "decade"],
};

/** The kind of the column that a period applies to: dates before numbers, as in Python. */
function findAxisKind(columns: GroupingColumn[], { column, second }: Pick<PrevalenceOptions, "column" | "second">) {
  const kinds = [column, second].map((index) => columns[index ?? -1]?.kind);
  return kinds.includes("date") ? "date" : kinds.find((kind) => kind === "year" || kind === "number");
}

/** Fill in the defaults, and drop the saved choices that do not apply to the chosen column. */
export function resolveOptions(
  saved: Partial<PrevalenceOptions>,
  columns: GroupingColumn[],
  defaultColumn: number | null,
): PrevalenceOptions {
  const { view = "Shares", expanded = false, column = defaultColumn, cluster = "auto", weights = null } = saved;
  const second = saved.second === column ? null : (saved.second ?? null);
  const kind = findAxisKind(columns, { column, second });
  const hasPeriod =
    typeof saved.period === "number" ? kind === "number" : kind && PERIOD_NAMES[kind]?.includes(saved.period ?? "");
  const controls = (saved.controls ?? []).filter((index) => index !== column);
  const period = (hasPeriod && saved.period) || null;
  return { view, expanded, column, second, period, controls, comparison: saved.comparison ?? null, cluster, weights };
}

type Choice<Value> = [value: Value, text: string];

interface SelectProps<Value> {
  label: string;
  value: Value;
  choices: Choice<Value>[];
  onChange: (value: Value) => void;
}

export function Select<Value>({ label, value, choices, onChange }: SelectProps<Value>) {
  return (
    <label>
      <span>{label}</span>
      <select
        aria-label={label}
        value={choices.findIndex(([choice]) => choice === value)}
        onChange={(event) => onChange(choices[Number(event.currentTarget.value)]![0])}
      >
        {choices.map(([, text], index) => (
          <option value={index}>{text}</option>
        ))}
      </select>
    </label>
  );
}

interface Props {
  columns: GroupingColumn[];
  options: PrevalenceOptions;
  onChange: (changes: Partial<PrevalenceOptions>) => void;
}

export function GroupingControls({ columns, options, onChange }: Props) {
  const { view, column, controls } = options;
  const allChoices = columns.map(({ name }, index): Choice<number | null> => [index, name]);
  const otherChoices = allChoices.filter(([index]) => index !== column);
  const kind = view === "Shares" ? findAxisKind(columns, options) : undefined;
  const periodNames = kind && PERIOD_NAMES[kind];
  return (
    <>
      <div class="kd-grouping-controls">
        <Select
          label={view === "Effects" ? "Effect of" : "This topic, by"}
          value={column}
          choices={column === null ? [[null, "choose…"], ...allChoices] : allChoices}
          onChange={(column) =>
            onChange({ column, period: typeof options.period === "number" ? null : options.period })
          }
        />
        {view === "Shares" && (
          <Select
            label="and by"
            value={options.second}
            choices={[[null, "nothing"], ...otherChoices]}
            onChange={(second) => onChange({ second })}
          />
        )}
        {periodNames && (
          <Select
            label="Period"
            value={options.period}
            choices={[[null, "automatic"], ...periodNames.map((name): Choice<string> => [name, name])]}
            onChange={(period) => onChange({ period })}
          />
        )}
        {kind === "number" && (
          <label>
            <span>Bin width</span>
            <input
              type="number"
              min={0}
              step="any"
              placeholder="automatic"
              key={options.period}
              defaultValue={options.period ?? ""}
              onChange={(event) => onChange({ period: event.currentTarget.valueAsNumber || null })}
            />
          </label>
        )}
        {view === "Effects" && (
          <Select
            label="Control for"
            value={null}
            choices={[[null, "add a column…"], ...otherChoices.filter(([index]) => !controls.includes(index!))]}
            onChange={(index) => index !== null && onChange({ controls: [...controls, index] })}
          />
        )}
      </div>
      {view === "Effects" && controls.length > 0 && (
        <ul class="kd-filters" aria-label="Columns controlled for">
          {controls.map((index) => (
            <li class="kd-knowledge-item" key={index}>
              <span>{columns[index]?.name}</span>
              <IconButton
                icon="close"
                label={`Stop controlling for ${columns[index]?.name}`}
                onClick={() => onChange({ controls: controls.filter((other) => other !== index) })}
              />
            </li>
          ))}
        </ul>
      )}
      {options.expanded && (
        <div class="kd-grouping-controls">
          <Select
            label="Independent unit"
            value={options.cluster}
            choices={[["auto", "automatic"], [null, "each row"], ...allChoices]}
            onChange={(cluster) => onChange({ cluster })}
          />
          {view !== "Wording" && (
            <Select
              label="Weights"
              value={options.weights}
              choices={[
                [null, "none"],
                ...allChoices.filter(([index]) => columns[index!]?.kind.match(/number|id|year/)),
              ]}
              onChange={(weights) => onChange({ weights })}
            />
          )}
        </div>
      )}
    </>
  );
}
