#include "app/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <memory>
#include <string>

#include "app/check.h"
#include "app/load/load.h"
#include "app/offline/build_command.h"
#include "app/serve/config.h"
#include "app/serve/serve.h"
#include "app/shell/sql_command.h"
#include "app/tail.h"
#include "base/error.h"
#include "base/suggestion.h"
#include "http/client.h"

namespace hermod::app {
namespace {

constexpr int kUsageStatus = 2;

std::string flag_of(std::string_view setting) {
  std::string flag = fmt::format("--{}", setting);
  std::replace(flag.begin(), flag.end(), '_', '-');
  return flag;
}

/// A flag that adds its name and each of its values to `settings`.
CLI::Option* add_setting(CLI::App& command, const std::string& flags, std::string_view name,
                         std::string_view help, ingest::Settings& settings) {
  return command.add_option(flags)
      ->description(std::string(help))
      ->each([name, &settings](const std::string& value) { settings.emplace_back(name, value); });
}

void add_write_options(CLI::App& command, ingest::Settings& settings) {
  for (const ingest::OptionHelp& option : ingest::write_option_help()) {
    // Also as a query string spells it.
    std::string flags = flag_of(option.name);
    if (option.name.find('_') != std::string_view::npos) {
      flags += fmt::format(",--{}", option.name);
    }
    add_setting(command, flags, option.name, option.meaning, settings)
        ->type_name("TEXT")
        ->group("Write options");
  }
}

struct ClientFlags {
  void add_to(CLI::App& command) {
    command.add_option("--url", url, "The server")->envname("HERMOD_URL")->capture_default_str();
    command.add_option("--token", token, "An access token")->envname("HERMOD_TOKEN");
  }

  http::Endpoint endpoint() const { return http::Endpoint::parse(url, token); }

  std::string url = "http://127.0.0.1:7440";
  std::string token;
};

class CommandLine {
 public:
  CommandLine() {
    program_.set_version_flag("--version", "hermod " HERMOD_VERSION);
    program_.require_subcommand(0, 1);
    add_serve();
    add_load();
    add_sql();
    add_tail();
    add_check();
    add_build();
  }

  int run(int count, char** arguments) {
    try {
      program_.parse(count, arguments);
    } catch (const CLI::ExtrasError&) {
      report_unknown_argument();
      return kUsageStatus;
    } catch (const CLI::ParseError& error) {
      return program_.exit(error) == 0 ? 0 : kUsageStatus;
    }
    if (program_.get_subcommands().empty()) {
      fmt::print(stderr, "{}", program_.help());
    }
    return status_;
  }

 private:
  void add_serve() {
    CLI::App& command = *program_.add_subcommand("serve", "Run the server");
    command.add_option("--config", config_file_, "A TOML file of these settings")
        ->envname("HERMOD_CONFIG")
        ->type_name("FILE");
    for (const SettingHelp& setting : setting_help()) {
      if (setting.value_name.empty()) {
        command.add_flag_callback(
            flag_of(setting.name), [this, setting] { flags_.emplace_back(setting.name, "true"); },
            std::string(setting.meaning));
      } else {
        add_setting(command, flag_of(setting.name), setting.name, setting.meaning, flags_)
            ->type_name(std::string(setting.value_name))
            ->take_all();
      }
    }
    command.callback([this] { status_ = serve(read_config(config_file_, flags_)); });
  }

  void add_load() {
    CLI::App& command = *program_.add_subcommand("load", "Write files into a table");
    command.add_option("TABLE", load_.table, "Made if it does not exist")->required();
    command.add_option("FILE", load_.files, "Plain, gzip or zstd; - for standard input")
        ->required();
    client_.add_to(command);
    command.add_option("--parallel", load_.parallel, "Requests in flight")
        ->check(CLI::Range(1, 64))
        ->capture_default_str();
    add_write_options(command, load_.write_options);
    command.callback([this] { status_ = load(client_.endpoint(), load_); });
  }

  void add_sql() {
    CLI::App& command = *program_.add_subcommand("sql", "Run SQL, or open a shell");
    command.add_option("SQL", sql_.script, "By default, standard input or a shell");
    client_.add_to(command);
    command.add_option("--format", sql_.format, "How results are printed")
        ->check(CLI::IsMember({"table", "csv", "json", "ndjson", "spreadsheet"}))
        ->capture_default_str();
    for (const auto& [name, help] : {std::pair{"timeout", "For each statement, as 5m (60s)"},
                                     std::pair{"memory", "For each statement, as 64MB"},
                                     std::pair{"threads", "For each statement (every core)"}}) {
      add_setting(command, flag_of(name), name, help, sql_.statement_options)->type_name("TEXT");
    }
    command.callback([this] { status_ = run_sql(client_.endpoint(), sql_); });
  }

  void add_tail() {
    CLI::App& command = *program_.add_subcommand("tail", "Print a table's new rows as they arrive");
    command.add_option("TABLE", tail_.table, "The table to follow")->required();
    command.add_option("WHERE,--where", tail_.where, "A condition, as \"status >= 500\"");
    client_.add_to(command);
    command.add_option("--format", tail_.format, "By default, text on a terminal and else ndjson")
        ->check(CLI::IsMember({"text", "ndjson"}));
    command.callback([this] { tail(client_.endpoint(), tail_); });
  }

  void add_check() {
    CLI::App& command = *program_.add_subcommand("check", "Verify a stopped server's data");
    command.add_option("--data", checked_directory_, "The data directory")
        ->envname("HERMOD_DATA")
        ->type_name("DIR")
        ->capture_default_str();
    command.callback([this] { status_ = check(checked_directory_); });
  }

  void add_build() {
    CLI::App& command =
        *program_.add_subcommand("build", "Make one part of an offline build, for ATTACH");
    command.add_option("FILE", build_.files, "Plain, gzip or zstd; - for standard input");
    command.add_option("--ddl", build_.ddl_file, "A file with the table's CREATE TABLE")
        ->type_name("FILE")
        ->required();
    command.add_option("--storage", build_.storage, "As the server's")
        ->envname("HERMOD_STORAGE")
        ->type_name("URL");
    command.add_option("--name", build_.name, "The build's name");
    command.add_option("--part", build_.part, "From 0. Building a part again replaces it");
    command.add_option("--parts", build_.parts, "How many there are, so that none can be missed");
    command.add_option("--run", build_.run, "Parts that differ in this are not attached together");
    command.add_option("--tier", build_.tier, "From 1: the tier that all the rows belong to");
    command.add_option("--memory", build_.memory, "A ceiling")
        ->type_name("SIZE")
        ->capture_default_str();
    command.add_flag("--describe", build_.describes, "Only print the table's tiering, as JSON");
    add_write_options(command, build_.write_options);
    command.callback([this] {
      build(build_);
      status_ = 0;
    });
  }

  void report_unknown_argument() const {
    const CLI::App* command =
        program_.get_subcommands().empty() ? &program_ : program_.get_subcommands().front();
    std::vector<std::string> known;
    for (const CLI::Option* option : command->get_options()) {
      known.push_back(option->get_name());
    }
    for (const CLI::App* subcommand : command->get_subcommands({})) {
      known.push_back(subcommand->get_name());
    }
    const std::string unknown = program_.remaining(true).at(0);
    fmt::print(stderr, "hermod: \"{}\" was not expected{}\nRun with --help for more information.\n",
               unknown, suggestion_for(unknown, known));
  }

  CLI::App program_{"Hermod takes rows from Kafka or HTTP and answers SQL over them.", "hermod"};
  std::string config_file_;
  ingest::Settings flags_;
  ClientFlags client_;
  LoadOptions load_;
  BuildOptions build_;
  SqlOptions sql_;
  TailOptions tail_;
  std::string checked_directory_{kDefaultDataDirectory};
  int status_ = kUsageStatus;
};

}  // namespace

int run_command_line(int count, char** arguments) {
  return CommandLine().run(count, arguments);
}

}  // namespace hermod::app
