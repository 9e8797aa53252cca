import { Chart } from "../../shared/Chart";
import { getDataVersion, useRequest, useTrait } from "../../shared/connection";
import { Button, Swatch } from "../../shared/controls";
import type { CommandArguments, PrevalenceOptions } from "../../shared/protocol";
import { RequestStatus } from "../codes/RequestStatus";
import type { PanelProps } from "../types";
import { GroupingControls, resolveOptions, Select } from "./GroupingControls";

const VIEW_NAMES = ["Shares", "Effects", "Wording"] as const;
const COMMAND_NAMES = { Shares: "prevalence", Effects: "effects", Wording: "wording" } as const;
const DEBOUNCE_MS = 100; // arrow keys in a list change the choice at each press

/** The choices are a trait, so they outlive this component and the page. */
export function PrevalenceTab(panelProps: PanelProps) {
  const [savedOptions, saveOptions] = useTrait("prevalence_options");
  const reply = useRequest("grouping_columns", {});
  if (!reply?.result) return <RequestStatus reply={reply} loadingText="Reading the columns…" />;
  const { columns, default: defaultColumn } = reply.result;
  if (!columns.length)
    return (
      <p class="kd-empty">
        The corpus has no metadata. Build it from a table whose other columns hold dates or groups.
      </p>
    );
  const options = resolveOptions(savedOptions, columns, defaultColumn);
  const updateOptions = (changes: Partial<PrevalenceOptions>) => saveOptions({ ...savedOptions, ...changes });
  return (
    <div class="kd-chart-tab kd-prevalence">
      <div class="kd-filters" role="group" aria-label="View of the groups">
        {VIEW_NAMES.map((view) => (
          <Button label={view} pressed={view === options.view} onClick={() => updateOptions({ view })} />
        ))}
        <span class="kd-spacer" />
        <Button
          label="Options"
          title="The unit of the intervals, and survey weights"
          pressed={options.expanded}
          onClick={() => updateOptions({ expanded: !options.expanded })}
        />
      </div>
      <GroupingControls columns={columns} options={options} onChange={updateOptions} />
      {options.column === null ? (
        <p class="kd-empty">No column has dates or repeated values. Choose one to group by anyway.</p>
      ) : (
        <GroupChart
          key={options.view}
          {...panelProps}
          options={options}
          column={options.column}
          onChange={updateOptions}
          label={`${options.view === "Shares" ? "Prevalence" : options.view} by ${columns[options.column]?.name}`}
        />
      )}
    </div>
  );
}

interface GroupChartProps extends PanelProps {
  options: PrevalenceOptions;
  column: number;
  label: string;
  onChange: (changes: Partial<PrevalenceOptions>) => void;
}

function GroupChart({ snapshot, gestures, options, column, label, onChange }: GroupChartProps) {
  const { view, second, period, controls, cluster, weights } = options;
  const topic = gestures.selectedTopic.id;
  const args: CommandArguments<(typeof COMMAND_NAMES)[typeof view]> = {
    Shares: { topic, column, second, period, cluster, weights },
    Effects: { column, controls, cluster, weights },
    Wording: { topic, column, cluster },
  }[view];
  const isWaiting = snapshot.sweep === 0 || (snapshot.busy && view !== "Shares");
  const reply = useRequest(COMMAND_NAMES[view], isWaiting ? null : args, getDataVersion(snapshot), DEBOUNCE_MS);
  if (isWaiting) return <RequestStatus reply={null} loadingText="Waiting for sampling to stop…" />;
  if (!reply?.result) return <RequestStatus reply={reply} loadingText="Estimating…" />;
  const { template, legend = [], alternatives = [] } = reply.result;
  const charts = [reply.result, ...alternatives];
  const { rows, note, label: comparison } = charts.find((chart) => chart.label === options.comparison) ?? reply.result;
  return (
    <div class="kd-group-chart" aria-busy={reply.argumentsKey !== JSON.stringify(args)}>
      {alternatives.length ? (
        <div class="kd-grouping-controls">
          <Select
            label="Comparison"
            value={comparison}
            choices={charts.map((chart) => [chart.label, chart.label ?? ""])}
            onChange={(comparison) => onChange({ comparison })}
          />
        </div>
      ) : (
        comparison && <p>{comparison}</p>
      )}
      <p class="kd-muted">{note}</p>
      {legend.length > 0 && (
        <ul class="kd-chart-legend" aria-label="Legend">
          {legend.map(([text, colour]) => (
            <li>
              <Swatch colour={colour} /> {text}
            </li>
          ))}
        </ul>
      )}
      <Chart
        key={template}
        template={template}
        rows={rows}
        label={label}
        onRowClick={(row) => view === "Effects" && typeof row.topic === "number" && gestures.selectTopic(row.topic)}
      />
    </div>
  );
}
