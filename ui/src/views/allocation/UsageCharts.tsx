import { useEffect, useState } from "preact/hooks";
import { endpoint } from "../../api/http";
import { useApi } from "../../api/live";
import type { Allocation, AllocUsage } from "../../api/types";
import { Chart } from "../../components/Chart";
import { Card } from "../../components/Layout";
import { Empty, Failure, Loading, Note } from "../../components/States";
import { bytes, megahertz, millis } from "../../lib/format";
import { hasEnded, runningTasksOf } from "./state";

/** Nanoseconds. The agent keeps no history, so this is what the page has seen. */
const KEPT_FOR = 10 * 60e9;

function TaskCharts({
  allocation,
  task,
  samples,
}: {
  allocation: Allocation;
  task: string;
  samples: AllocUsage[];
}) {
  const allotted = allocation.AllocatedResources?.Tasks[task];
  const own = samples.flatMap(({ Timestamp, Tasks }) => {
    const usage = Tasks[task]?.ResourceUsage;
    return usage ? [{ time: millis(Timestamp), ...usage }] : [];
  });
  return (
    <Card title={task}>
      <div class="charts">
        <Chart
          label="CPU"
          points={own.map(({ time, CpuStats }) => ({ time, value: CpuStats.TotalTicks }))}
          limit={allotted?.Cpu.CpuShares ?? 0}
          format={megahertz}
        />
        <Chart
          label="Memory"
          points={own.map(({ time, MemoryStats }) => ({ time, value: MemoryStats.Usage }))}
          limit={(allotted?.Memory.MemoryMB ?? 0) * 2 ** 20}
          format={bytes}
        />
      </div>
    </Card>
  );
}

export function UsageCharts({ allocation }: { allocation: Allocation }) {
  const isRunning = !hasEnded(allocation) && runningTasksOf(allocation).length > 0;
  const url = endpoint(["client", "allocation", allocation.ID, "stats"]);
  const { data: latest, error } = useApi<AllocUsage>(isRunning ? url : null, "sample");
  const [samples, setSamples] = useState<AllocUsage[]>([]);
  useEffect(() => {
    if (!latest) return;
    const isRecent = ({ Timestamp }: AllocUsage) => Timestamp > latest.Timestamp - KEPT_FOR;
    setSamples((old) => [...old.filter(isRecent), latest]);
  }, [latest]);

  const tasks = [...new Set(samples.flatMap(({ Tasks }) => Object.keys(Tasks)))];
  if (tasks.length === 0) {
    if (error) return <Failure error={error} />;
    if (isRunning && samples.length === 0) return <Loading label="Measuring" />;
    return (
      <Empty icon="overview" title="Nothing to measure">
        {isRunning ? "Its node has no figures for its tasks." : "None of its tasks is running."}
      </Empty>
    );
  }
  return (
    <>
      {error && <Note tone="warn">No new figures: {error.message}</Note>}
      {tasks.map((task) => (
        <TaskCharts key={task} allocation={allocation} task={task} samples={samples} />
      ))}
    </>
  );
}
