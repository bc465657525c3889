# Three workers each add up a third of the numbers from 1 to 3,000,000, and send their part to a
# coordinator. They take a node each where there are three, and share one otherwise.
# The nodes need python3 and the raw_exec driver, which `drover agent -dev` has.
#
# Run it:       drover jobset run -wait FILE
# Read the sum: drover jobset logs sum
# Delete it:    drover jobset delete sum

apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: sum
  annotations:
    drover.io/gang: "true"  # All four members are placed, or none is.
spec:
  ttlSecondsAfterFinished: 3600
  coordinator:
    replicatedJob: coordinator
  failurePolicy:
    maxRestarts: 2  # If one member fails, all begin again.
  replicatedJobs:
    - name: coordinator
      template:
        spec:
          backoffLimit: 0
          template:
            spec:
              runtimeClassName: raw_exec
              restartPolicy: Never
              containers:
                - name: collect
                  ports:
                    - containerPort: 7070
                  env: &env
                    - name: PORT
                      value: "7070"
                    - name: NODE
                      valueFrom:
                        fieldRef:
                          fieldPath: spec.nodeName
                  resources: &resources
                    requests: {cpu: 100m, memory: 64Mi}
                  command: [python3, -u, -c]
                  args:
                    - |
                      import os, socket

                      workers = int(os.environ["DROVER_WORLD_SIZE"]) - 1
                      address = os.environ["DROVER_COORDINATOR_ADDR"], int(os.environ["PORT"])
                      total = 0
                      with socket.create_server(address) as server:
                          for _ in range(workers):
                              connection, (peer, _) = server.accept()
                              with connection:
                                  node, part = connection.makefile().readline().split()
                              print(f"{part} from {node} at {peer}")
                              total += int(part)
                      print(f"The sum is {total}")

    - name: worker
      template:
        spec:
          parallelism: 3
          completions: 3
          backoffLimit: 0
          activeDeadlineSeconds: 300
          template:
            spec:
              runtimeClassName: raw_exec
              restartPolicy: Never
              containers:
                - name: add
                  env: *env
                  resources: *resources
                  command: [python3, -u, -c]
                  args:
                    - |
                      import os, socket, time

                      # The coordinator has rank 0, so the workers' ranks begin at 1.
                      rank = int(os.environ["DROVER_RANK"])
                      workers = int(os.environ["DROVER_WORLD_SIZE"]) - 1
                      part = sum(range(rank, 3_000_001, workers))
                      print(f"Worker {rank} of {workers} has {part}")

                      address = os.environ["DROVER_COORDINATOR_ADDR"], int(os.environ["PORT"])
                      while True:
                          try:
                              connection = socket.create_connection(address)
                              break
                          except ConnectionRefusedError:  # It does not listen yet.
                              time.sleep(0.1)
                      with connection:
                          connection.sendall(f"{os.environ['NODE']} {part}\n".encode())
