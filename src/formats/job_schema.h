#pragma once

#include "formats/schema.h"

namespace drover::formats {

// All of Nomad 1.11's job language, whether or not Drover can run it.
const Field& job_block();

// The parts of the job schema that several files share.
Field task_blocks();
Field service_blocks();
Field constraint_blocks();
Field affinity_blocks();
Field network_blocks();
Field resources_block();
Field restart_block();
Field logs_block();
Field identity_blocks();
Field volume_mount_blocks();
Field vault_block();
Field consul_block();
Field secret_blocks();
Schema scaling_fields();

}  // namespace drover::formats
