/* The reciprocal-space step of smooth particle-mesh Ewald (Essmann and others, 1995) on a 64x64x52
 * mesh. One plan takes the charges to their potential, and sums the energy on the way. The box and
 * the splitting parameter are scalars, so they can change from step to step. */
#include "example.h"

#include <complex.h>

enum {
    NX = 64,
    NY = 64,
    NZ = 52,
    ATOMS = 40,
    ORDER = 4,      /* of the B-splines */
    MOST_WAVES = 14 /* along an axis, in the sum that checks the result */
};

/* The influence function, at the frequency (i0, i1, i2). */
#define INFLUENCE                                                                                  \
    "kx = min(i0, 64 - i0) / lx; ky = min(i1, 64 - i1) / ly; kz = i2 / lz;"                        \
    "k2 = kx * kx + ky * ky + kz * kz;"                                                            \
    "g = i ? exp(-pi * pi * k2 / (beta * beta)) / (pi * lx * ly * lz * k2) : 0;"                   \
    "influence = g * moduli[i0] * moduli[64 + i1] * moduli[128 + i2];"

static const int sizes[] = {NX, NY, NZ};
static const double box[] = {3.2, 3.2, 2.6};
static const double beta = 2.5;

static struct atom {
    double charge, place[3]; /* as shares of the box */
} atoms[ATOMS];

static float charges[NX][NY][NZ], potential[NX][NY][NZ];
static float moduli[NX + NY + NZ];

/* The cubic B-spline, at that distance from its middle. */
static double spline(double distance)
{
    const double d = fabs(distance);
    return d < 1 ? (4 - 6 * d * d + 3 * d * d * d) / 6 : pow(2 - d, 3) / 6;
}

static void spread(const struct atom *atom)
{
    for (int corner = 0; corner < ORDER * ORDER * ORDER; corner++) {
        double share = atom->charge;
        int at[3];
        for (int axis = 0, rest = corner; axis < 3; axis++, rest /= ORDER) {
            const double place = atom->place[axis] * sizes[axis];
            const int node = (int)place - 1 + rest % ORDER;
            share *= spline(place - node);
            at[axis] = (node + sizes[axis]) % sizes[axis];
        }
        charges[at[0]][at[1]][at[2]] += (float)share;
    }
}

static void set_up(void)
{
    for (int i = 0; i < ATOMS; i++) {
        atoms[i] = (struct atom){i % 2 ? 1 : -1, {drand48(), drand48(), drand48()}};
        spread(&atoms[i]);
    }
    float *next = moduli;
    for (int axis = 0; axis < 3; axis++) {
        for (int k = 0; k < sizes[axis]; k++) {
            *next++ = (float)pow(3 / (2 + cos(2 * M_PI * k / sizes[axis])), 2);
        }
    }
}

/* Ewald's own sum over waves, with no mesh. */
static double summed_energy(void)
{
    const int side = 2 * MOST_WAVES + 1;
    double energy = 0;
    for (int wave = 0; wave < side * side * side; wave++) {
        const int m[] = {wave % side - MOST_WAVES, wave / side % side - MOST_WAVES,
                         wave / side / side - MOST_WAVES};
        const double k2 = pow(m[0] / box[0], 2) + pow(m[1] / box[1], 2) + pow(m[2] / box[2], 2);
        double complex structure = 0;
        for (const struct atom *a = atoms; a < atoms + ATOMS; a++) {
            structure +=
                a->charge *
                cexp(2 * M_PI * I * (m[0] * a->place[0] + m[1] * a->place[1] + m[2] * a->place[2]));
        }
        energy +=
            k2 > 0 ? exp(-M_PI * M_PI * k2 / (beta * beta)) / k2 * pow(cabs(structure), 2) : 0;
    }
    return energy / (2 * M_PI * box[0] * box[1] * box[2]);
}

int main(void)
{
    const jitfft_desc desc = {
        .kind = JITFFT_R2R,
        .n = {NX, NY, NZ},
        .product = INFLUENCE "influence * x",
        .tally = INFLUENCE "influence * norm(x) / 2",
        .reduce = JITFFT_SUM,
        .arrays = {{"moduli", JITFFT_REAL, NX + NY + NZ}},
        .scalars = {"lx", "ly", "lz", "beta"},
    };
    set_up();
    float energy = 0;
    jitfft_device *device = NULL;
    check(jitfft_device_open(NULL, &device));
    void *mesh = upload(device, charges, sizeof charges);
    void *splines = upload(device, moduli, sizeof moduli);
    const jitfft_args args = {
        .in = mesh,
        .out = on_device(device, sizeof potential),
        .arrays = {splines},
        .scalars = {box[0], box[1], box[2], beta},
        .tallies = on_device(device, sizeof energy),
    };
    run_once(device, &desc, &args);
    download(device, args.out, potential, sizeof potential);
    download(device, args.tallies, &energy, sizeof energy);
    jitfft_buffer_destroy(device, splines);
    jitfft_buffer_destroy(device, mesh);
    jitfft_device_close(device);

    double on_mesh = 0;
    for (int i = 0; i < NX * NY * NZ; i++) {
        on_mesh += 0.5 * charges[i / NZ / NY][i / NZ % NY][i % NZ] *
                   potential[i / NZ / NY][i / NZ % NY][i % NZ];
    }
    const double summed = summed_energy();
    printf("energy %.6f; from the potential %.6f; by Ewald's sum %.6f\n", energy, on_mesh, summed);
    return fabs(energy / on_mesh - 1) < 1e-5 && fabs(energy / summed - 1) < 1e-4 ? EXIT_SUCCESS
                                                                                 : EXIT_FAILURE;
}
