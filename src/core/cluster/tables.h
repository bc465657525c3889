// The registry of the features' tables.
#pragma once
#include "core/cluster/access/tables.h"
#include "core/cluster/allocs/tables.h"
#include "core/cluster/catalog/tables.h"
#include "core/cluster/deployments/tables.h"
#include "core/cluster/jobs/tables.h"
#include "core/cluster/kernel/table_set.h"
#include "core/cluster/keyring/tables.h"
#include "core/cluster/nodes/tables.h"
#include "core/cluster/restores/tables.h"
#include "core/cluster/sets/tables.h"
#include "core/cluster/settings/tables.h"
#include "core/cluster/sign_in/tables.h"
#include "core/cluster/variables/tables.h"

namespace drover::cluster {

using Tables =
    TableSet<AccessTables, AllocTables, CatalogTables, DeploymentTables, JobTables, KeyTables,
             NodeTables, RestoreTables, SetTables, SettingTables, SignInTables, VariableTables>;

}  // namespace drover::cluster
