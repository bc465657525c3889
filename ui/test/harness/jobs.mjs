const SECOND = 1e9;

/** One group "app" of one task "main", which runs a shell script. It is healthy almost at once. */
export function shellJob(id, script, { job = {}, group = {}, task = {} } = {}) {
  const pace = { MinHealthyTime: 1e7 };
  return {
    ID: id,
    Datacenters: ["dc1"],
    ...job,
    TaskGroups: [
      {
        Name: "app",
        Count: 1,
        EphemeralDisk: { SizeMB: 10 },
        ...(job.Type ? {} : { Update: pace, Migrate: pace }),
        ...group,
        Tasks: [
          {
            Name: "main",
            Driver: "raw_exec",
            Config: { command: "/bin/sh", args: ["-c", script] },
            Resources: { CPU: 50, MemoryMB: 64 },
            LogConfig: { MaxFiles: 2, MaxFileSizeMB: 1 },
            ...task,
          },
        ],
      },
    ],
  };
}

export const IDLE = "exec sleep 600";

/** For fake nodes. */
export function fakeJob(id, count, { job, group, task } = {}) {
  return shellJob(id, IDLE, {
    job: { Datacenters: ["fake"], ...job },
    group: { Count: count, ...group },
    task,
  });
}

/** Says so on stderr, fails, and is not tried again. */
export function failingJob(id, message, job = {}) {
  return shellJob(id, 'echo "$MESSAGE" >&2; echo starting; exit 3', {
    job: { Type: "batch", ...job },
    group: {
      RestartPolicy: { Attempts: 0, Mode: "fail" },
      ReschedulePolicy: { Attempts: 0, Unlimited: false },
    },
    task: { Env: { MESSAGE: message } },
  });
}

/** Ignores its signal, and so uses all of its grace. */
export function stubbornJob(id, graceSeconds, group = {}) {
  return shellJob(id, "trap '' INT TERM; echo ready; while sleep 1; do :; done", {
    group,
    task: { KillTimeout: graceSeconds * SECOND },
  });
}
