/* core/session.c: a session, which threads take turns with. */
#include "python/core/core.h"

#include <poll.h>
#include <pthread.h>

#include "proto/frame.h"

PyTypeObject *session_type;
static unsigned forks;

static void count_fork(void)
{
    forks++;
}

void session_watch_forks(void)
{
    pthread_atfork(NULL, NULL, count_fork);
}

static bool wait_without_gil(void *argument, int descriptor, int events, int milliseconds)
{
    /* Without a holder this is a destructor, which could not raise a signal's exception. */
    if (!((struct session *)argument)->holder || PyErr_Occurred())
        return false;
    PyThreadState *state = PyEval_SaveThread();
    poll(&(struct pollfd){descriptor, (short)events, 0}, 1, milliseconds);
    PyEval_RestoreThread(state);
    return !PyErr_CheckSignals();
}

static void raise_status(stride_status status, const char *message)
{
    PyObject *text = PyUnicode_DecodeUTF8(message, (Py_ssize_t)strlen(message), "replace");
    PyObject *error =
        text ? PyObject_CallFunction(hooks.make_error, "iN", (int)status, text) : NULL;
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
}

bool session_enter(struct session *session)
{
    enum { PATIENCE_MICROSECONDS = 100000 };
    unsigned long self = PyThread_get_thread_ident();
    if (session->forks != forks) {
        raise_status(STRIDE_ERROR_CONNECTION,
                     "the array or device is from before a fork; the child must make its own");
        return false;
    }
    if (session->holder == self) {
        PyErr_SetString(PyExc_RuntimeError,
                        "a signal handler cannot use a device that its thread is waiting for");
        return false;
    }
    for (bool taken = PyThread_acquire_lock(session->lock, NOWAIT_LOCK); !taken;) {
        PyThreadState *state = PyEval_SaveThread();
        taken = PyThread_acquire_lock_timed(session->lock, PATIENCE_MICROSECONDS, true) ==
                PY_LOCK_ACQUIRED;
        PyEval_RestoreThread(state);
        if (!taken && PyErr_CheckSignals())
            return false;
    }
    session->holder = self;
    return true;
}

bool session_leave(struct session *session, stride_status status)
{
    char message[1024];
    if (status)
        (void)snprintf(message, sizeof message, "%s", stride_error(session->session));
    while (session->dead_count)
        stride_free(session->dead[--session->dead_count]);
    session->holder = 0;
    PyThread_release_lock(session->lock);
    /* A signal's exception comes first. */
    if (PyErr_Occurred())
        return false;
    if (status)
        raise_status(status, message);
    return !status;
}

void session_free(struct session *session, stride_array handle)
{
    if (session->forks != forks)
        return;
    if (!PyThread_acquire_lock(session->lock, NOWAIT_LOCK)) {
        stride_array *dead = PyMem_Realloc(session->dead, (session->dead_count + 1) * sizeof *dead);
        if (dead) {
            session->dead = dead;
            dead[session->dead_count++] = handle;
        }
        return;
    }
    stride_free(handle);
    PyThread_release_lock(session->lock);
}

static PyObject *session_new(PyTypeObject *type, PyObject *arguments, PyObject *)
{
    stride_options options = {.checked = true, .waiter = wait_without_gil};
    if (!PyArg_ParseTuple(arguments, "zzzd", &options.url, &options.device, &options.key_file,
                          &options.timeout))
        return NULL;
    struct session *self = (struct session *)PyType_GenericAlloc(type, 0);
    if (!self)
        return NULL;
    self->forks = forks;
    self->lock = PyThread_allocate_lock();
    options.waiter_argument = self;
    PyThreadState *state = PyEval_SaveThread();
    self->session = stride_connect_with(&options);
    PyEval_RestoreThread(state);
    if (self->lock && session_enter(self) && session_leave(self, stride_state(self->session)))
        return (PyObject *)self;
    Py_DECREF(self);
    return PyErr_Occurred() ? NULL : PyErr_NoMemory();
}

static void session_dealloc(PyObject *object)
{
    struct session *self = (struct session *)object;
    PyTypeObject *type = Py_TYPE(object);
    /* With STRIDE_EXPLAIN it waits for the last explanations. */
    self->holder = PyThread_get_thread_ident();
    stride_close(self->session);
    if (self->lock && self->forks == forks)
        PyThread_free_lock(self->lock);
    PyMem_Free(self->dead);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(object);
    Py_DECREF(type);
}

static PyObject *describe(PyObject *object, PyObject *)
{
    const stride_device *device = stride_devices(((struct session *)object)->session, NULL);
    return Py_BuildValue("ssNK", device->id, device->name, PyBool_FromLong(device->gpu),
                         (unsigned long long)device->memory_limit);
}

static PyObject *count(PyObject *object, PyObject *)
{
    struct session *self = (struct session *)object;
    stride_counters counters = {};
    if (!session_enter(self) || !session_leave(self, stride_count(self->session, &counters)))
        return NULL;
#define FORMAT(name) "sK"
#define ITEM(name) , #name, (unsigned long long)counters.name
    return Py_BuildValue("{" COUNTERS(FORMAT) "}" COUNTERS(ITEM));
}

static void add_kept(void *list, const stride_kept *kept)
{
    PyObject *name = PyErr_Occurred() ? NULL : PyUnicode_FromString(kept->name);
    if (name)
        PyList_Append(list, name);
    Py_XDECREF(name);
}

static PyObject *list_kept(PyObject *object, PyObject *)
{
    struct session *self = (struct session *)object;
    PyObject *list = PyList_New(0);
    if (list && !(session_enter(self) &&
                  session_leave(self, stride_list_kept(self->session, add_kept, list))))
        Py_CLEAR(list);
    return list;
}

static PyMethodDef methods[] = {
    {"_describe", describe, METH_NOARGS},
    {"counters", count, METH_NOARGS, "Waits for all work, and gives the session's totals."},
    {"_list_kept", list_kept, METH_NOARGS},
    {}};

PyType_Spec session_spec = {
    "strided._core.Session", sizeof(struct session), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    (PyType_Slot[]){
        {Py_tp_new, session_new}, {Py_tp_dealloc, session_dealloc}, {Py_tp_methods, methods}, {}}};
