/* Number theory, and roots of unity in more precision than any transform's. */
#include "planner/numbers.h"

#include <math.h>

int64_t smallest_prime_factor(int64_t n)
{
    for (int64_t p = 2; p * p <= n; p += p == 2 ? 1 : 2) {
        if (n % p == 0) {
            return p;
        }
    }
    return n;
}

int64_t largest_prime_factor(int64_t n)
{
    int64_t prime = 1;
    while (n > 1) {
        prime = smallest_prime_factor(n);
        n /= prime;
    }
    return prime;
}

int64_t smooth_part(int64_t n, int64_t limit)
{
    int64_t rest = n;
    for (int64_t p = 2; p <= limit && rest > 1; p++) {
        while (rest % p == 0) {
            rest /= p;
        }
    }
    return n / rest;
}

static int64_t power_mod(int64_t base, int64_t exponent, int64_t modulus)
{
    int64_t power = 1;
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2) {
            power = power * base % modulus;
        }
        base = base * base % modulus;
    }
    return power;
}

static bool generates(int64_t candidate, int64_t prime)
{
    for (int64_t rest = prime - 1; rest > 1;) {
        const int64_t factor = smallest_prime_factor(rest);
        if (power_mod(candidate, (prime - 1) / factor, prime) == 1) {
            return false;
        }
        rest /= factor;
    }
    return true;
}

int64_t primitive_root(int64_t prime)
{
    int64_t root = 2;
    while (!generates(root, prime)) {
        root++;
    }
    return root;
}

struct precise unit_root(int64_t k, int64_t n)
{
    /* The angle is reduced in integers, counted in eighths of a step, to the first octant. */
    int64_t angle = 8 * ((k % n + n) % n);
    const bool below = angle > 4 * n;
    angle = below ? 8 * n - angle : angle;
    const bool left = angle > 2 * n;
    angle = left ? 4 * n - angle : angle;
    const bool steep = angle > n;
    angle = steep ? 2 * n - angle : angle;

    const long double radians = M_PI_4l * (long double)angle / (long double)n;
    const long double near = cosl(radians);
    const long double far = angle == n ? near : sinl(radians);
    const long double cosine = steep ? far : near;
    const long double sine = steep ? near : far;
    return (struct precise){left ? -cosine : cosine, below ? sine : -sine};
}

struct roots roots_of(struct arena *arena, int64_t n)
{
    int shift = 0;
    while (n >> shift > (int64_t)1 << shift) {
        shift++;
    }
    struct precise *coarse = NEW_ARRAY(arena, struct precise, (n >> shift) + 1);
    struct precise *fine = NEW_ARRAY(arena, struct precise, (int64_t)1 << shift);
    for (int64_t k = 0; k <= n >> shift; k++) {
        coarse[k] = unit_root(k << shift, n);
    }
    for (int64_t k = 0; k < (int64_t)1 << shift; k++) {
        fine[k] = unit_root(k, n);
    }
    return (struct roots){shift, coarse, fine};
}
