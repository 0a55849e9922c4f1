#pragma once

#include "command.h"

namespace haarvest::cli {

Subcommand practice_command();
Subcommand label_command();
Subcommand train_command();
Subcommand detect_command();
Subcommand track_command();
Subcommand redact_command();
Subcommand eval_command();
Subcommand check_command();
Subcommand convert_command();
Subcommand samples_command();
Subcommand recalibrate_command();
Subcommand recut_command();
Subcommand inspect_command();
Subcommand export_command();
Subcommand fit_command();
Subcommand predict_command();
Subcommand traincascade_command();
Subcommand createsamples_command();

}  // namespace haarvest::cli
