//! The names of programs, for recognizing a shell or a command line.

use super::Words;

/// Programs whose names are no English words.
pub static PROGRAMS: Words = Words::new(
    "ansible apt apt-get awk aws az bash bq chmod chown cmd cp crontab curl dd docker gcloud gh git gsutil helm
     kubectl mkdir mongosh mv mysql npm npx oc pip pkill podman powershell psql pulumi pwsh rm rmdir rsync scp
     sed sh sqlite3 ssh tar terraform xargs yum zsh",
);
/// Programs that change something, or run a program, whatever their operands are.
pub static UNSAFE_PROGRAMS: Words = Words::new("gunzip gzip ln node perl python python3 sudo tee unzip wget");
/// Programs whose names also open sentences, which are longer than their command lines.
pub static ENGLISH_PROGRAMS: Words = Words::new("kill make mount reboot service shutdown touch truncate");

/// Programs whose names also read as another program's subcommand. `fmt` and `test` do not.
pub static PLAIN_READERS: Words = Words::new(
    "cat df diff du echo file find free grep head journalctl jq ls lsof ps pwd rg stat systemctl tail tree uname
     uptime wc which whoami",
);
pub static POSIX_SHELLS: Words = Words::new("bash dash ksh linux posix sh shell ssh terminal unix zsh");
pub static OTHER_SHELLS: Words = Words::new("csh exe fish nushell powershell pwsh tcsh windows winrm");
pub static REDIS: Words = Words::new("keydb redis valkey");
