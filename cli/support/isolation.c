// Forks a child, which sends its results back through a pipe.
#include "cli/support/isolation.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/support/memory.h"
#include "cli/support/report.h"

typedef struct Reply {
    bool succeeded;
    MoteError error;
    unsigned char data[];
} Reply;

_Noreturn static void be_child(IsolatedFunction *function, void *data, size_t size, Reply *reply, FILE *pipe) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    reply->succeeded = function(data, &reply->error);
    memcpy(reply->data, data, size);
    _exit(fwrite(reply, sizeof *reply + size, 1, pipe) == 1 && fflush(pipe) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void describe_death(Suspect suspect, int status, MoteError *error) {
    error->status = suspect.status;
    if (!WIFSIGNALED(status)) {
        snprintf(error->message, sizeof error->message, "%s ended the process", suspect.name);
    } else if (WTERMSIG(status) == SIGALRM) {
        snprintf(error->message, sizeof error->message, "%s did not answer", suspect.name);
    } else {
        snprintf(error->message, sizeof error->message, "%s crashed (%s)", suspect.name, strsignal(WTERMSIG(status)));
    }
}

bool run_isolated(Suspect suspect, IsolatedFunction *function, void *data, size_t size, MoteError *error) {
    flush_output();
    Reply *reply = allocate(1, sizeof *reply + size);
    int ends[2];
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    FILE *end = child >= 0 ? fdopen(ends[child == 0], child == 0 ? "w" : "r") : NULL;
    if (!end) {
        fail("cannot start a process: %s", strerror(errno));
    }
    close(ends[child != 0]);
    if (child == 0) {
        alarm(suspect.seconds);
        be_child(function, data, size, reply, end);
    }
    bool replied = fread(reply, sizeof *reply + size, 1, end) == 1;
    (void)fclose(end);
    int status = 0;
    waitpid(child, &status, 0);
    if (replied) {
        memcpy(data, reply->data, size);
        *error = reply->error;
    } else {
        describe_death(suspect, status, error);
    }
    bool succeeded = replied && reply->succeeded;
    free(reply);
    return succeeded;
}
