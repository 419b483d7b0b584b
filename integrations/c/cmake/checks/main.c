#include <stdio.h>

int engine_shoot(void);

int main(void) {
    printf("hit at %d\n", engine_shoot());
    return 0;
}
