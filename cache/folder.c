/* One folder of the cache on disk. A file holds an entry's bytes and then their checksum. */
#include "cache/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT_PREFIX "draft-"

enum {
    FILE_NAME_BYTES = 96,
    TOUCH_SECONDS = 60, /* so that many readers of one entry do not all write to the disk */
    ABANDONED_SECONDS = 3600,
};

struct file_name {
    char text[FILE_NAME_BYTES];
};

struct entry_name entry_name(struct key key, const char *kind)
{
    struct entry_name name = {.key = key};
    memcpy(name.kind, kind, strnlen(kind, sizeof name.kind - 1));
    return name;
}

static struct file_name file_name(const struct entry_name *name)
{
    struct file_name file;
    (void)snprintf(file.text, sizeof file.text, "%016" PRIx64 "%016" PRIx64 ".%s.jitfft",
                   name->key.high, name->key.low, name->kind);
    return file;
}

static bool parse_file_name(const char *text, struct entry_name *name)
{
    char high[17];
    char low[17];
    char kind[KIND_BYTES];
    if (sscanf(text, "%16[0-9a-f]%16[0-9a-f].%23[a-z0-9_-]", high, low, kind) != 3) {
        return false;
    }
    *name = entry_name((struct key){strtoull(high, NULL, 16), strtoull(low, NULL, 16)}, kind);
    return strcmp(file_name(name).text, text) == 0;
}

/* It covers the name too, so an entry under another's name is a damaged one. */
static struct key checksum(const struct entry_name *name, const void *data, size_t size)
{
    return key_with(key_of(name, sizeof *name), data, size);
}

static bool is_trusted(const struct stat *status, bool is_site)
{
    if (is_site) {
        return !(status->st_mode & S_IWOTH);
    }
    return (status->st_uid == geteuid() || status->st_uid == 0) &&
           !(status->st_mode & (S_IWGRP | S_IWOTH));
}

int folder_open(const char *path, bool is_site, struct folder *folder)
{
    *folder = (struct folder){open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), is_site};
    if (folder->descriptor < 0) {
        return errno;
    }
    struct stat status;
    if (fstat(folder->descriptor, &status) != 0 || !is_trusted(&status, is_site)) {
        folder_close(folder);
        return EPERM;
    }
    return 0;
}

void folder_close(struct folder *folder)
{
    if (folder->descriptor >= 0) {
        close(folder->descriptor);
    }
    folder->descriptor = -1;
}

static int read_checked(int file, size_t file_size, const struct entry_name *name,
                        struct bytes *bytes)
{
    struct key stored;
    if (file_size < sizeof stored) {
        return EBADMSG;
    }
    const int error = file_read(file, file_size, bytes);
    if (error) {
        return error;
    }
    bytes->size -= sizeof stored;
    memcpy(&stored, bytes->data + bytes->size, sizeof stored);
    bytes->data[bytes->size] = '\0';
    if (!key_equal(stored, checksum(name, bytes->data, bytes->size))) {
        free(bytes->data);
        *bytes = (struct bytes){0};
        return EBADMSG;
    }
    return 0;
}

int folder_read(const struct folder *folder, const struct entry_name *name, bool is_use,
                struct bytes *bytes)
{
    /* Without O_NONBLOCK, a pipe under an entry's name would hang the caller. */
    const int file =
        openat(folder->descriptor, file_name(name).text, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        return errno;
    }
    struct stat status;
    int error = 0;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        error = EBADMSG;
    } else if (!is_trusted(&status, folder->is_site)) {
        error = EPERM;
    } else {
        error = read_checked(file, (size_t)status.st_size, name, bytes);
    }
    if (!error && is_use && !folder->is_site && time(NULL) - status.st_mtime > TOUCH_SECONDS) {
        (void)futimens(file, NULL);
    }
    close(file);
    return error;
}

/* A name that no other thread, process or machine is likely to be writing. */
static struct file_name draft_name(struct key key)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_REALTIME, &now);
    const int64_t writer[] = {now.tv_sec, now.tv_nsec, gettid(), (intptr_t)&now};
    struct entry_name name = {.key = key};
    (void)snprintf(name.kind, sizeof name.kind, DRAFT_PREFIX "%016" PRIx64,
                   key_of(writer, sizeof writer).low);
    return file_name(&name);
}

int folder_write(const struct folder *folder, const struct entry_name *name, const void *data,
                 size_t size)
{
    const struct key sum = checksum(name, data, size);
    const int parent = folder->descriptor;
    const struct file_name draft = draft_name(name->key);
    const int file = openat(parent, draft.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (file < 0) {
        return errno;
    }
    /* There is no fsync: what a power cut tears fails its checksum. */
    int error = file_write(file, data, size);
    if (!error) {
        error = file_write(file, &sum, sizeof sum);
    }
    if (close(file) != 0 && !error) {
        error = errno;
    }
    if (!error && renameat(parent, draft.text, parent, file_name(name).text) != 0) {
        error = errno;
    }
    if (error) {
        (void)unlinkat(parent, draft.text, 0);
    }
    return error;
}

static int by_last_use(const void *first, const void *second)
{
    const struct timespec a = ((const struct entry *)first)->used;
    const struct timespec b = ((const struct entry *)second)->used;
    if (a.tv_sec != b.tv_sec) {
        return a.tv_sec < b.tv_sec ? -1 : 1;
    }
    return (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

static int list_file(int parent, const char *text, struct listing *listing)
{
    struct entry entry = {0};
    struct stat status;
    if (!parse_file_name(text, &entry.name) ||
        fstatat(parent, text, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode)) {
        return 0;
    }
    /* The capacity doubles, so the array is full when its count is a power of two. */
    if ((listing->count & (listing->count - 1)) == 0) {
        struct entry *grown = realloc(listing->entries, (2 * listing->count + 1) * sizeof entry);
        if (!grown) {
            return ENOMEM;
        }
        listing->entries = grown;
    }
    entry.bytes = (uint64_t)status.st_size;
    entry.used = status.st_mtim;
    entry.is_draft = strncmp(entry.name.kind, DRAFT_PREFIX, strlen(DRAFT_PREFIX)) == 0;
    listing->entries[listing->count++] = entry;
    listing->bytes += entry.bytes;
    return 0;
}

int folder_list(const struct folder *folder, struct listing *listing)
{
    *listing = (struct listing){0};
    /* Opened anew, because threads must not share a position in it. */
    const int parent = openat(folder->descriptor, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent < 0) {
        return errno;
    }
    DIR *stream = fdopendir(parent);
    if (!stream) {
        close(parent);
        return ENOMEM;
    }
    int error = 0;
    for (const struct dirent *file = readdir(stream); file && !error; file = readdir(stream)) {
        error = list_file(parent, file->d_name, listing);
    }
    closedir(stream);
    if (error) {
        free(listing->entries);
        *listing = (struct listing){0};
    } else if (listing->count > 0) {
        qsort(listing->entries, listing->count, sizeof *listing->entries, by_last_use);
    }
    return error;
}

int folder_remove(const struct folder *folder, struct listing *listing, struct entry *entry)
{
    if (entry->removed) {
        return 0;
    }
    if (unlinkat(folder->descriptor, file_name(&entry->name).text, 0) != 0 && errno != ENOENT) {
        return errno;
    }
    entry->removed = true;
    listing->bytes -= entry->bytes;
    return 0;
}

bool entry_is_abandoned(const struct entry *entry)
{
    return entry->is_draft && time(NULL) - entry->used.tv_sec > ABANDONED_SECONDS;
}

const char *folder_error(int error)
{
    switch (error) {
    case EPERM:
        return "another user could have written to it (it must be yours, with chmod go-w)";
    case EBADMSG:
        return "it is damaged";
    default:
        return strerror(error);
    }
}
