/* The cache by itself, with no transform in it: files, trust, eviction and shelves. */
#include "cache/cache.h"
#include "cache/shelf.h"
#include "tests/random.h"
#include "tests/runtime/fixture.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char content[] = "the bytes of an entry";

static struct cache open_cache(const struct path *dir, uint64_t cap_bytes, const char *sites)
{
    struct cache cache;
    assert_ok(cache_locate(dir->text, cap_bytes, &cache));
    assert_ok(cache_open(&cache, sites, false));
    return cache;
}

static struct entry_name name_of(int number)
{
    return entry_name(key_of(&number, sizeof number), "test");
}

static void put(const struct cache *cache, int number, const void *data, size_t size)
{
    const struct entry_name name = name_of(number);
    assert_int_equal(cache_write(cache, &name, data, size), 0);
}

/* Whether the entry is found. If it is, it must be right. */
static bool has(const struct cache *cache, int number, const void *data, size_t size)
{
    const struct entry_name name = name_of(number);
    struct bytes bytes = {0};
    if (!cache_read(cache, &name, &bytes)) {
        return false;
    }
    assert_int_equal(bytes.size, size);
    assert_int_equal(memcmp(bytes.data, data, size), 0);
    free(bytes.data);
    return true;
}

static void every_truncation_and_flipped_bit_is_a_miss(void **state)
{
    const struct fixture *fixture = *state;
    struct cache cache = open_cache(&fixture->cache, 0, NULL);
    struct path path;
    put(&cache, 0, content, sizeof content);
    assert_int_equal(count_files(&fixture->cache, "*", &path), 1);
    const int file = open(path.text, O_RDWR);
    unsigned char whole[128] = {0};
    const ssize_t size = read(file, whole, sizeof whole);

    for (ssize_t length = 0; length <= size + 1; length++) {
        assert_int_equal(pwrite(file, whole, (size_t)size, 0), size);
        assert_int_equal(ftruncate(file, length), 0);
        assert_int_equal(has(&cache, 0, content, sizeof content), length == size);
    }
    assert_int_equal(ftruncate(file, size), 0);
    for (ssize_t bit = 0; bit < 8 * size; bit++) {
        for (int flips = 1; flips <= 2; flips++) {
            whole[bit / 8] ^= 1 << bit % 8;
            assert_int_equal(pwrite(file, whole, (size_t)size, 0), size);
            assert_int_equal(has(&cache, 0, content, sizeof content), flips == 2);
        }
    }
    close(file);
    cache_close(&cache);
}

static void another_file_under_an_entrys_name_is_a_miss(void **state)
{
    const struct fixture *fixture = *state;
    struct cache cache = open_cache(&fixture->cache, 0, NULL);
    struct path first;
    struct path second;
    put(&cache, 1, content, sizeof content);
    count_files(&fixture->cache, "*", &first);
    remove_tree(&first);
    put(&cache, 2, content, sizeof content);
    count_files(&fixture->cache, "*", &second);
    assert_int_equal(rename(second.text, first.text), 0);
    assert_false(has(&cache, 1, content, sizeof content));

    assert_int_equal(mkfifo(second.text, 0600), 0);
    assert_false(has(&cache, 2, content, sizeof content));
    cache_close(&cache);
}

static void killed_writers_never_leave_a_torn_entry(void **state)
{
    static char data[1 << 20];
    const struct fixture *fixture = *state;
    const struct entry_name name = name_of(0);
    struct cache cache = open_cache(&fixture->cache, 0, NULL);
    uint64_t seed = 1;
    memset(data, 'x', sizeof data);
    put(&cache, 0, data, sizeof data);
    for (int round = 0; round < 20; round++) {
        pid_t writers[2];
        for (int i = 0; i < COUNT_OF(writers); i++) {
            writers[i] = fork();
            assert_true(writers[i] >= 0);
            while (writers[i] == 0) {
                (void)cache_write(&cache, &name, data, sizeof data);
            }
        }
        usleep((useconds_t)random_below(&seed, 5000));
        struct bytes meanwhile = {0};
        const bool was_found = cache_read(&cache, &name, &meanwhile);
        free(meanwhile.data);
        for (int i = 0; i < COUNT_OF(writers); i++) {
            kill(writers[i], SIGKILL);
            waitpid(writers[i], NULL, 0);
        }
        assert_true(was_found && has(&cache, 0, data, sizeof data));
    }
    assert_ok(jitfft_cache_clear(fixture->cache.text, NULL));
    assert_int_equal(count_files(&fixture->cache, "*", NULL), 0);
    cache_close(&cache);
}

static void a_limit_on_file_size_is_an_error_and_no_signal(void **state)
{
    const struct fixture *fixture = *state;
    const struct entry_name name = name_of(0);
    struct cache cache = open_cache(&fixture->cache, 0, NULL);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof content + 1, limit.rlim_max});
    const int error = cache_write(&cache, &name, content, sizeof content);
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_int_equal(error, EFBIG);
    assert_int_equal(count_files(&fixture->cache, "*", NULL), 0);
    cache_close(&cache);
}

/* Whether entry 0 of the fixture's folder is loaded, as the user's own or as a site's. */
static bool is_loaded(const struct fixture *fixture, bool as_site)
{
    const struct path other = path_in(&fixture->root, "other");
    struct cache cache =
        as_site ? open_cache(&other, 0, fixture->cache.text) : open_cache(&fixture->cache, 0, NULL);
    const bool found = has(&cache, 0, content, sizeof content);
    cache_close(&cache);
    return found;
}

static void what_others_could_write_is_not_loaded(void **state)
{
    const struct fixture *fixture = *state;
    struct cache cache = open_cache(&fixture->cache, 0, NULL);
    const mode_t mask = umask(0);
    put(&cache, 0, content, sizeof content);
    umask(mask);
    cache_close(&cache);
    struct stat status;
    assert_int_equal(stat(fixture->cache.text, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0700);

    struct path paths[2] = {fixture->cache};
    count_files(&fixture->cache, "*", &paths[1]);
    for (int i = 0; i < COUNT_OF(paths); i++) {
        assert_true(is_loaded(fixture, false) && is_loaded(fixture, true));
        assert_int_equal(chmod(paths[i].text, 0702), 0);
        assert_true(!is_loaded(fixture, false) && !is_loaded(fixture, true));
        assert_int_equal(chmod(paths[i].text, 0720), 0);
        assert_true(!is_loaded(fixture, false) && is_loaded(fixture, true));
        assert_int_equal(chmod(paths[i].text, 0700), 0);
        if (chown(paths[i].text, geteuid() + 1, getegid()) == 0) { /* only root can */
            assert_true(!is_loaded(fixture, false) && is_loaded(fixture, true));
            assert_int_equal(chown(paths[i].text, geteuid(), getegid()), 0);
        }
    }
}

static void the_least_recently_used_go_at_the_cap(void **state)
{
    enum {
        CAP = 1 << 20
    };
    static const char data[1000];
    const struct fixture *fixture = *state;
    struct cache cache = open_cache(&fixture->cache, CAP, NULL);
    struct path oldest;
    put(&cache, 0, data, sizeof data);
    count_files(&fixture->cache, "*", &oldest);
    assert_int_equal(utimensat(AT_FDCWD, oldest.text, (struct timespec[2]){0}, 0), 0);

    for (int number = 1; number <= 1400; number++) {
        put(&cache, number, data, sizeof data);
        if (number == 800) {
            assert_true(has(&cache, 0, data, sizeof data));
        }
        if (number % 100 == 0) {
            jitfft_cache_report report;
            assert_ok(jitfft_cache_info(fixture->cache.text, &report));
            assert_in_range(report.bytes, min64(number * INT64_C(1000), CAP / 2), CAP);
        }
    }
    assert_true(has(&cache, 0, data, sizeof data) && has(&cache, 1400, data, sizeof data));
    assert_false(has(&cache, 1, data, sizeof data));
    cache_close(&cache);
}

static void sizes_are_read_as_people_write_them(void **state)
{
    (void)state;
    static const char *const good[] = {"2147483648", "2G", "2g", "2 GB", "2GiB", "2048M"};
    static const char *const bad[] = {"0", "-1", "1.5G", "big", "2GG", "99999999999T"};
    struct cache cache;
    for (int i = 0; i < COUNT_OF(good); i++) {
        setenv("JITFFT_CACHE_SIZE", good[i], true);
        assert_ok(cache_locate(NULL, 0, &cache));
        assert_int_equal(cache.cap_bytes, UINT64_C(2) << 30);
        setenv("JITFFT_CACHE_SIZE", bad[i], true);
        assert_fails_with(cache_locate(NULL, 0, &cache), bad[i]);
    }
}

/* ---- Shelves ---- */

static void count_down(void *live, void *value)
{
    (void)value;
    --*(int *)live;
}

static jitfft_status count_up(void *live, struct item *item)
{
    ++*(int *)live;
    item->destroy = count_down;
    item->weight = SHELF_IDLE_BYTES / 4;
    return JITFFT_OK;
}

/* Says whether the item had to be made. */
static bool use(struct shelf *shelf, int number)
{
    const struct key key = name_of(number).key;
    const int before = *(int *)shelf->owner;
    struct item *item = NULL;
    assert_ok(shelf_obtain(shelf, &key, count_up, shelf->owner, &item));
    const bool was_made = *(int *)shelf->owner > before;
    shelf_release(item);
    return was_made;
}

static void a_shelf_keeps_the_most_recently_used(void **state)
{
    (void)state;
    int live = 0;
    struct shelf shelf = {.owner = &live};
    const struct key key = name_of(-1).key;
    struct item *held = NULL;
    assert_ok(shelf_obtain(&shelf, &key, count_up, &live, &held));
    assert_true(use(&shelf, 0));
    for (int number = 1; number < 5000; number++) {
        assert_true(use(&shelf, number));
        assert_false(use(&shelf, 0));
        assert_in_range(live, 3, 5);
    }
    assert_true(use(&shelf, 1));
    assert_false(use(&shelf, -1));

    shelf_forget(&shelf, key);
    assert_true(use(&shelf, -1));
    assert_true(shelf_sweep(&shelf));
    assert_int_equal(live, 1);
    shelf_release(held);
    assert_int_equal(live, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_truncation_and_flipped_bit_is_a_miss),
        TEST(another_file_under_an_entrys_name_is_a_miss),
        TEST(killed_writers_never_leave_a_torn_entry),
        TEST(a_limit_on_file_size_is_an_error_and_no_signal),
        TEST(what_others_could_write_is_not_loaded),
        TEST(the_least_recently_used_go_at_the_cap),
        TEST(sizes_are_read_as_people_write_them),
        TEST(a_shelf_keeps_the_most_recently_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
