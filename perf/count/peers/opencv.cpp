/* OpenCV's side. */
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "count.h"

/* With a grid, or without one by the turn. */
static void sample(int type, int height, int width, float *grid) {
    const bool bytes = CV_MAT_DEPTH(type) == CV_8U;
    const cv::Mat image(height, width, type, bytes ? static_cast<void *>(first_bytes) : first);
    cv::Mat out(height, width, type, bytes ? static_cast<void *>(result_bytes) : results);
    if (grid)
        cv::remap(image, out, cv::Mat(height, width, CV_32FC2, grid), {}, cv::INTER_LINEAR);
    else
        cv::warpAffine(image, out, cv::Mat(2, 3, CV_32F, turn), out.size(),
                       cv::INTER_LINEAR | cv::WARP_INVERSE_MAP);
}

static void knn_f32() {
    static cv::Mat indices;
    cv::Mat distances(QUERIES, NEIGHBOURS, CV_32F, results);
    cv::batchDistance(cv::Mat(QUERIES, DESCRIPTOR, CV_32F, first),
                      cv::Mat(POINTS, DESCRIPTOR, CV_32F, second), distances, CV_32F, indices,
                      cv::NORM_L2, NEIGHBOURS);
}

static void knn_bits() {
    static cv::Mat indices, bits;
    cv::batchDistance(cv::Mat(QUERIES, DESCRIPTOR_BYTES, CV_8U, first_bytes),
                      cv::Mat(POINTS, DESCRIPTOR_BYTES, CV_8U, second_bytes), bits, CV_32S, indices,
                      cv::NORM_HAMMING, NEIGHBOURS);
    bits.convertTo(cv::Mat(QUERIES, NEIGHBOURS, CV_32F, results), CV_32F);
}

static void cdist() {
    cv::batchDistance(cv::Mat(QUERIES, 3, CV_32F, first), cv::Mat(POINTS, 3, CV_32F, second),
                      cv::Mat(QUERIES, POINTS, CV_32F, results), CV_32F, cv::noArray());
}

static void resize(int type, int interpolation, bool shrinks) {
    const cv::Size large(WIDTH, HEIGHT), small(SMALL_WIDTH, SMALL_HEIGHT);
    cv::Mat out(shrinks ? small : large, type, result_bytes);
    cv::resize(cv::Mat(shrinks ? large : small, type, first_bytes), out, out.size(), 0, 0,
               interpolation);
}

static void nv12_to_rgb(cv::OutputArray rgb) {
    cv::cvtColor(cv::Mat(HEIGHT * 3 / 2, WIDTH, CV_8U, grey_frame), rgb, cv::COLOR_YUV2RGB_NV12);
}

/* The steps of blobFromImage. */
static void nv12_to_planes() {
    static cv::Mat rgb, small, floats;
    nv12_to_rgb(rgb);
    cv::resize(rgb, small, {SMALL_WIDTH, SMALL_HEIGHT});
    small.convertTo(floats, CV_32F);
    cv::Mat planes[3];
    for (size_t c = 0; c < 3; c++)
        planes[c] = cv::Mat(small.size(), CV_32F, results + c * small.total());
    cv::split(floats, planes);
}

int run(workload which) {
    cv::setNumThreads(0);
    switch (which) {
    case REMAP_GREY:
        return sample(CV_8UC1, HEIGHT, WIDTH, lens[0][0]), 0;
    case REMAP_RGB:
        return sample(CV_8UC3, HEIGHT, WIDTH, lens[0][0]), 0;
    case REMAP_F32:
        return sample(CV_32FC1, HEIGHT, WIDTH, lens[0][0]), 0;
    case WARP_RGB:
        return sample(CV_8UC3, HEIGHT, WIDTH, nullptr), 0;
    case PATCH_F32:
        return sample(CV_32FC1, SIDE, SIDE, patch_lens[0][0]), 0;
    case PATCH_U8:
        return sample(CV_8UC1, SIDE, SIDE, patch_lens[0][0]), 0;
    case KNN_F32:
        return knn_f32(), 0;
    case KNN_BITS:
        return knn_bits(), 0;
    case CDIST_3D:
        return cdist(), 0;
    case SHRINK_RGB:
    case ENLARGE_RGB:
        return resize(CV_8UC3, cv::INTER_LINEAR, which == SHRINK_RGB), 0;
    case SHRINK_GREY:
        return resize(CV_8UC1, cv::INTER_LINEAR, true), 0;
    case AREA_RGB:
        return resize(CV_8UC3, cv::INTER_AREA, true), 0;
    case NV12_TO_RGB:
        return nv12_to_rgb(cv::Mat(HEIGHT, WIDTH, CV_8UC3, result_bytes)), 0;
    case NV12_TO_F32:
        return nv12_to_planes(), 0;
    default:
        return ABSENT;
    }
}
