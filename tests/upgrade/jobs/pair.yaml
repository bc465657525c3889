apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: pair
  annotations:
    drover.io/gang: "true"
spec:
  replicatedJobs:
    - name: member
      template:
        spec:
          parallelism: 2
          completions: 2
          backoffLimit: 0
          template:
            spec:
              runtimeClassName: raw_exec
              restartPolicy: Never
              containers:
                - name: member
                  image: unused
                  command: [/bin/bash, -c, "note start; gate finish"]
                  resources:
                    requests: {cpu: 10m, memory: 32Mi}
