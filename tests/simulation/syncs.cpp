#include "simulation/syncs.h"

#include <fnmatch.h>

namespace hermod::simulation {

using enum Operation;

bool SyncSite::matches(const Sync& sync) const {
  return sync.operation == operation && sync.after == after.value_or(sync.after) &&
         sync.during == during.value_or(sync.during) &&
         ::fnmatch(path, sync.path.c_str(), FNM_PATHNAME) == 0;
}

const std::vector<SyncSite>& sync_sites() {
  static const std::vector<SyncSite> sites = {
      {"DataDirectoryName", kSyncDirectory, "/"},
      {"DataDirectory", kSyncDirectory, "/data", "start"},

      {"BinlogRecord", kSync, "/data/binlog/*"},
      {"BinlogCutOfFailedRecords", kTruncate, "/data/binlog/*", ""},
      {"BinlogFoundAtStart", kTruncate, "/data/binlog/*", "start"},
      {"BinlogNewFile", kSyncDirectory, "/data/binlog", {}, kCreate},
      {"BinlogTrim", kSyncDirectory, "/data/binlog", {}, kChangeDirectory},

      {"TableDirectory", kSyncDirectory, "/data/tables", "flush"},
      {"FlushedSegment", kSync, "/data/tables/*/*.segment", "flush"},
      {"FlushedText", kSync, "/data/tables/*/*.text", "flush"},
      {"FlushedNames", kSyncDirectory, "/data/tables/*", "flush"},
      {"MergedSegment", kSync, "/data/tables/*/*.segment", "optimize"},
      {"MergedText", kSync, "/data/tables/*/*.text", "optimize"},
      {"MergedNames", kSyncDirectory, "/data/tables/*", "optimize"},
      {"TieredSegment", kSync, "/data/tables/*/*.segment", "rebuild"},
      {"IndexedSegment", kSync, "/data/tables/*/*.segment", "index"},
      {"RefreshedSegment", kSync, "/data/tables/*/*.segment", "refresh"},

      {"DropMarker", kSyncDirectory, "/data/dropped"},
      {"DroppedDirectory", kSyncDirectory, "/data/tables", ""},

      {"CatalogLog", kSync, "/data/catalog/*.log"},
      {"CatalogTable", kSync, "/data/catalog/*.sst"},
      {"CatalogManifest", kSync, "/data/catalog/MANIFEST-*"},
      {"CatalogCurrent", kSync, "/data/catalog/*.dbtmp"},
      {"CatalogNames", kSyncDirectory, "/data/catalog"},

      {"StorageFolders", kSyncDirectory, "/storage"},
      {"StorageTableFolder", kSyncDirectory, "/storage/tables"},
      {"StorageSubfolders", kSyncDirectory, "/storage/tables/*"},
      {"StoredFile", kSync, "/storage/tables/*/files/*"},
      {"StoredFileNames", kSyncDirectory, "/storage/tables/*/files"},
      {"StoredManifest", kSync, "/storage/tables/*/manifests/*"},
      {"StoredManifestNames", kSyncDirectory, "/storage/tables/*/manifests"},

      {"BackupsDirectory", kSyncDirectory, "/data", ""},
      {"BackupDirectory", kSyncDirectory, "/data/scratch/backup"},
      {"BackupBinlog", kSync, "/data/scratch/backup/binlog/*"},
      {"BackupBinlogNames", kSyncDirectory, "/data/scratch/backup/binlog"},
      {"BackupTables", kSyncDirectory, "/data/scratch/backup/tables"},
      {"BackupSegmentNames", kSyncDirectory, "/data/scratch/backup/tables/*"},
      {"BackupDropMarkers", kSyncDirectory, "/data/scratch/backup/dropped"},
      {"BackupCatalog", kSync, "/data/scratch/backup/catalog*/*"},
      {"BackupCatalogNames", kSyncDirectory, "/data/scratch/backup/catalog*"},
      {"BackupOldName", kSyncDirectory, "/data/scratch"},
      {"BackupNewName", kSyncDirectory, "/data/backups"},
  };
  return sites;
}

const std::vector<SyncSite>& rare_sync_sites() {
  static const std::vector<SyncSite> sites = {
      {"CatalogFoundOnAFullDisk", kTruncate, "/data/catalog/*"},
  };
  return sites;
}

}  // namespace hermod::simulation
