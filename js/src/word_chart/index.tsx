import { useSnapshot } from "../shared/connection";
import { createWidget } from "../shared/createWidget";
import { WordChart, type WordChartSnapshot } from "./WordChart";

export default createWidget(function WordChartWidget() {
  const { title } = useSnapshot<WordChartSnapshot>();
  return (
    <div class="kd-frame">
      <h3 class="kd-chart-title">{title}</h3>
      <WordChart />
    </div>
  );
});
