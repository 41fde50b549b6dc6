/* A make-believe camera, with a barrel lens and NV12 frames. */
#ifndef DEMO_CAMERA_H
#define DEMO_CAMERA_H

#include <anysize/anysize.h>

typedef struct {
    asz_yuv frame;
    asz_lens lens;
} shot;

/* The frame has the scene's proportions, within 720p. */
shot photograph(const asz_tensor *scene);

#endif
